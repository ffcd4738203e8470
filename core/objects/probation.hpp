#pragma once

#include "objects/looks.hpp"

namespace rpca {

/// How far a frame's mask can be believed.
enum class Sight : std::uint8_t { kClear, kDoubtful, kNone };

/// Gathers what a new thing looks like and how it moves, until it is clear that it is a visitor. The less it looks like
/// a body, the longer and the more calmly it has to travel.
class Probation {
 public:
  explicit Probation(const Piece& piece) : looks_{piece} {}

  /// The thing was `last` in the picture before, and is `piece` after `seconds`.
  void follow(const Blob& last, const Piece& piece, float seconds, cv::Size frame);

  /// Whether it looks like a body, and is so large that it needs no second look to be taken for one.
  [[nodiscard]] bool is_plain(const Blob& blob, float frame_time, cv::Size frame) const;
  [[nodiscard]] bool is_passed(const Blob& blob, float frame_time, Sight sight, cv::Size frame) const;
  [[nodiscard]] const Looks& looks() const { return looks_; }

 private:
  [[nodiscard]] float paleness() const;
  [[nodiscard]] float doubt() const;

  Looks looks_;
  int frames_ = 1;
  float seconds_ = 0;
  float strides_ = 0;  // frames in which it moved on
  cv::Point2f way_;    // the sum of its steps
  cv::Point2f leg_;    // and of those that are not in `path_` yet, so that jitter adds nothing to that
  float path_ = 0;
};

}  // namespace rpca
