#pragma once

#include <span>
#include <string_view>

#include "commands/watch/record/shot.hpp"
#include "io/write/muxer.hpp"

namespace rpca::cli {

/// A kind of file for clips. Each plays up to wherever it breaks off.
struct Container {
  std::string_view extension;
  const char* muxer;
  const char* options;
  std::span<const AVCodecID> sounds;  ///< that are copied: those that browsers play in it
  const char* sound_encoder;          ///< for the others
};

/// MP4 or WebM where browsers play the codec, and otherwise Matroska.
[[nodiscard]] const Container& container_for(const Shot& frame);

/// Whether a container takes such video as it is. If none does, the decoded frames are recorded.
[[nodiscard]] bool can_copy(const AVCodecParameters& video);

/// Whether one track can hold both, so that a file can go on from the one to the other.
[[nodiscard]] bool same_track(const Shot& one, const Shot& other);

/// A stream for packets that are stored as they are. Returns its index.
int add_copied_stream(io::Muxer& muxer, const AVCodecParameters& codec, const io::DisplayMatrix& display);

}  // namespace rpca::cli
