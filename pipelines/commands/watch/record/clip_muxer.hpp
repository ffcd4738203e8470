#pragma once

#include <deque>
#include <filesystem>
#include <optional>

#include "commands/watch/record/container.hpp"
#include "io/read/decoder.hpp"
#include "io/write/sound_track.hpp"
#include "io/write/video_track.hpp"

namespace rpca::cli {

/// Shots into an open file, which a quarter of a second later plays up to them. Compressed frames are stored as they
/// are and raw ones as H.264. Its calls throw std::runtime_error with the cause alone.
class ClipMuxer {
 public:
  /// `first` is the key frame that the clip begins with, and `sound` any shot of its sound. Neither is written.
  ClipMuxer(int descriptor, const Shot& first, const std::optional<Shot>& sound);

  /// Frames come in decoding order, and none is shown before the first. Sound of another kind is left out.
  void write(const Shot& shot);
  void finish();

 private:
  struct CopiedStream {
    int index = 0;
    std::optional<std::int64_t> last_stamp{};
  };

  void add_sound(const AVCodecParameters& codec, const Container& container);
  void copy(const io::Packet& packet, CopiedStream& stream);
  void decode(const io::Packet& packet);

  double origin_;
  std::optional<Shot> sound_;
  double end_ = 0;  // of the video so far
  io::Muxer muxer_;
  std::optional<CopiedStream> copied_video_;
  std::optional<CopiedStream> copied_sound_;
  std::optional<io::VideoTrack> encoded_video_;
  std::optional<io::SoundTrack> encoded_sound_;
  std::optional<io::Decoder> sound_decoder_;
  std::deque<io::Sound> decoded_sound_;
};

/// Copies an MP4 of fragments to an ordinary one, with its index at the start. Players then know its length, and need
/// not fetch all of it to begin or to seek.
void write_indexed_mp4(const std::filesystem::path& fragments, int descriptor);

}  // namespace rpca::cli
