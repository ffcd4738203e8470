#pragma once

#include <variant>

#include "io/frames/video_frame.hpp"

namespace rpca::cli {

/// One piece of a recording: a frame, raw or compressed, or a moment of sound. Copies share the bytes.
struct Shot {
  explicit Shot(const io::Packet& packet)
      : content{packet},
        time{packet.time},
        bytes{static_cast<std::size_t>(packet.bytes->size)},
        is_sound{packet.is_sound()},
        is_key{!is_sound && packet.is_key()} {}
  explicit Shot(const io::VideoFrame& raw) : content{raw}, time{raw.time}, bytes{raw.format().frame_bytes()} {}

  /// Null for a raw frame.
  [[nodiscard]] const io::Packet* packet() const { return std::get_if<io::Packet>(&content); }

  std::variant<io::Packet, io::VideoFrame> content;
  double time;
  std::size_t bytes;
  bool is_sound = false;
  bool is_key = true;  ///< a file can begin with it
};

}  // namespace rpca::cli
