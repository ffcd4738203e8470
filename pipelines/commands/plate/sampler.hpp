#pragma once

#include <cstdint>
#include <optional>

#include "io/read/reader.hpp"

namespace rpca::cli {

/// The frames that a plate is made from: all of a short clip, and short runs spread evenly over a long one.
class PlateSampler {
 public:
  /// `window` is the plate maker's, which chooses among twice as many runs.
  PlateSampler(io::Reader& input, int window) : input_{input}, runs_{2 * window} {}

  /// As io::Reader::next().
  [[nodiscard]] std::optional<io::VideoFrame> next();
  /// From now on, runs are near enough to follow a camera that pans.
  void keep_up();

 private:
  io::Reader& input_;
  int runs_;
  double spacing_ = 0;  // between runs, in seconds; 0 takes every frame
  std::int64_t taken_ = 0;
  double last_time_ = 0;
  double run_time_ = 0;  // where the present run was meant to begin
};

}  // namespace rpca::cli
