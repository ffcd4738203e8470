#pragma once

#include "objects/looks.hpp"

namespace rpca {

/// How far a frame's mask can be believed.
enum class Sight : std::uint8_t { kClear, kDoubtful, kNone };

/// What holds for all that is in a frame.
struct Conditions {
  cv::Size frame;     ///< in quads
  float seconds = 0;  ///< since the last frame
  Sight sight = Sight::kClear;
  float swarm = 0;  ///< the area up to which pale things are mostly rain, snow or midges; 0 in clear air
};

/// Gathers what a new thing looks like and how it moves, until it is clear that it is a visitor. The less it looks like
/// a body, the longer and the more calmly it has to travel.
class Probation {
 public:
  explicit Probation(const Piece& piece) : looks_{piece} {}

  /// The thing was `last` when it was seen `seconds` ago, and is `piece` now. Unless its pixels stir, only its mask has
  /// changed.
  void follow(const Blob& last, const Piece& piece, bool stirs, float seconds, const Conditions& now);

  /// Whether it is so large and so much like a body that a picture or two are enough.
  [[nodiscard]] bool is_plain(const Blob& blob, const Conditions& now) const;
  /// Whether it may be a drop, a flake or a midge.
  [[nodiscard]] bool is_airborne(const Blob& blob) const;
  [[nodiscard]] bool is_passed(const Blob& blob, const Conditions& now) const;

 private:
  [[nodiscard]] bool is_pale() const { return looks_.paleness() > 0.5F; }
  [[nodiscard]] bool is_weather(const Blob& blob, const Conditions& now) const;
  [[nodiscard]] float doubt(const Blob& blob, const Conditions& now) const;

  Looks looks_;
  int frames_ = 1;
  bool was_large_ = false;
  cv::Point2f velocity_;
  // What it has earned.
  float seconds_ = 0;
  float strides_ = 0;  // frames in which it moved on
  cv::Point2f way_;    // the sum of its steps
  cv::Point2f leg_;    // and of those that are not in `path_` yet
  float path_ = 0;
};

}  // namespace rpca
