#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "io/read/decoder.hpp"
#include "io/read/loss_watch.hpp"
#include "rpca/exif.hpp"

namespace rpca::io {

/// The frames from one key frame up to a later one, still compressed. It holds all that decoding them takes.
struct Stretch {
  struct Piece {
    std::shared_ptr<const AVPacket> packet;
    double time = 0;  ///< since the stretch's first frame
    double duration = 0;
  };

  /// Some pieces are there only because others refer to them.
  [[nodiscard]] bool shows(const Piece& piece) const { return piece.time >= 0 && piece.time < until; }

  std::vector<Piece> pieces;  ///< in decoding order
  double until = 0;           ///< the time of the next key frame among them, or infinity
  double length = 0;          ///< seconds, to the end of its last frame
  std::int64_t frames = 0;
  std::shared_ptr<const AVCodecParameters> codec;
  AVRational aspect{};
  Orientation orientation{};
};

/// How many frames it stands for.
[[nodiscard]] inline std::int64_t frames_in(const VideoFrame& frame) {
  return frame.stretch ? frame.stretch->frames : 1;
}

/// Gives the frames of one stretch after another.
class StretchDecoder {
 public:
  /// 0 is one for each core.
  explicit StretchDecoder(int threads) : threads_{threads} {}

  /// `head` has a stretch. Its frames, the first included, come on the clock and in the format of `head`.
  void start(const VideoFrame& head);
  [[nodiscard]] std::optional<VideoFrame> next();

  /// The time of the first frame of which the decoder has made up parts.
  [[nodiscard]] std::optional<double> first_flaw() const { return first_flaw_; }

 private:
  void feed();
  [[nodiscard]] VideoFrame place(Owned<AVFrame> decoded, const Stretch::Piece& piece);

  int threads_;
  std::shared_ptr<const AVCodecParameters> codec_;
  std::optional<Decoder> decoder_;
  std::optional<VideoFrame> head_;
  std::size_t sent_ = 0;  // pieces, and then the end
  LossWatch losses_;
  std::optional<double> first_flaw_;
};

}  // namespace rpca::io
