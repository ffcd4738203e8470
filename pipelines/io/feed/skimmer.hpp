#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "io/read/reader.hpp"
#include "io/read/stretch.hpp"

namespace rpca::io {

/// Takes the frames of a reader that gives key frames only, and decodes the stretches between them that are wanted.
class Skimmer {
 public:
  /// Whether the frames from `head` up to `next` may stay undecoded. It is asked once all frames before have been
  /// taken.
  using Judge = std::function<bool(const VideoFrame& head, const VideoFrame& next)>;

  /// `input` was opened with `options`, and must outlive it.
  Skimmer(Reader& input, const ReadOptions& options, Judge may_pass_over);

  /// As Reader::next(). A frame that still has its `stretch` stands for all of that. The last stretch is decoded.
  [[nodiscard]] std::optional<VideoFrame> next();

 private:
  [[nodiscard]] std::optional<VideoFrame> step();
  [[nodiscard]] std::optional<VideoFrame> pull();
  void report_damage();

  Reader& input_;
  double end_;  // on the frames' clock
  Judge may_pass_over_;
  StretchDecoder decoder_;
  std::optional<VideoFrame> upcoming_;
  double last_time_ = -1;
  std::exception_ptr damage_;  // thrown once the last stretch is out
};

}  // namespace rpca::io
