#pragma once

#include <array>
#include <cstdint>

#include "objects/piece.hpp"

namespace rpca {

/// The colours of a few quads of an object: enough to find it inside a blob that it shares, and to know it again.
class Appearance {
 public:
  /// The mean Y, U and V of the upper half, and of the lower one.
  using Colours = cv::Vec6f;

  Appearance() = default;
  /// `middle` is the place that search() will give for this very picture.
  Appearance(std::span<const Piece* const> pieces, cv::Point2f middle);

  [[nodiscard]] const Colours& colours() const { return colours_; }

  /// The place at which the object fits a piece best, near where it is `expected`. At a distance of `reach` the fit
  /// has to be much better.
  [[nodiscard]] cv::Point2f search(const Piece& piece, cv::Point2f expected, float reach) const;

 private:
  static constexpr int kSamples = 32;

  struct Sample {
    cv::Point_<std::int16_t> offset;
    std::array<std::uint8_t, kMaxPlanes> colour{};
  };

  /// From 0 to 1.
  [[nodiscard]] float fit(const Patch& patch, cv::Point middle) const;

  std::array<Sample, kSamples> samples_;
  int count_ = 0;
  cv::Point2f rounding_;
  Colours colours_;
};

/// In levels.
[[nodiscard]] float colour_distance(const Appearance::Colours& a, const Appearance::Colours& b);

}  // namespace rpca
