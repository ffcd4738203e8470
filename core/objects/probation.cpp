#include "objects/probation.hpp"

#include <algorithm>

#include "objects/step.hpp"

namespace rpca {
namespace {

// Lengths are in quads or in sides, which are those of a square of the thing's area. Times are in seconds.
constexpr float kLeastLooksGain = 0.1F;
constexpr float kMemorySeconds = 8;
constexpr float kLegQuads = 1.5F;
constexpr float kShapelessShare = 0.6F;

// What a plain body has to show, and what the most doubtful thing has to.
constexpr float kPlainSeconds = 0.1F;
constexpr float kDoubtfulSeconds = 2.5F;
constexpr float kPlainSides = 0.2F;
constexpr float kDoubtfulSides = 1;
constexpr float kPlainQuadsGone = 2;
constexpr float kDoubtfulQuadsGone = 5;
constexpr float kAmpleQuadsGone = 24;
// In sides a second. A runner makes 7, and an insect near the lens seldom under 10.
constexpr float kDoubtfulSpeed = 4;
constexpr float kDirectness = 0.7F;

// Shares of the frame.
constexpr float kPlainShare = 0.0005F;
constexpr float kPlainQuadsLarge = 30;
constexpr float kPlainDoubt = 0.35F;
constexpr float kPaleShare = 0.02F;
constexpr float kPaleSnapshotShare = 0.002F;
constexpr float kPaleCrispness = 0.95F;
// From this time between pictures on, a visitor may be in only one.
constexpr float kSnapshotSeconds = 0.4F;

// 0 at `from` and 1 at `to`.
float ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.0F, 1.0F); }

float length_of(cv::Point2f way) { return std::sqrt(way.dot(way)); }

}  // namespace

void Probation::follow(const Blob& last, const Piece& piece, float seconds, cv::Size frame) {
  ++frames_;
  seconds_ += seconds;
  looks_.blend(Looks{piece}, std::max(1 / static_cast<float>(frames_), kLeastLooksGain));
  const float kept = std::exp(-seconds / kMemorySeconds);
  const cv::Point2f step = step_between(last, piece.blob, frame);
  strides_ = kept * strides_ + (step.dot(way_ + step) > 0 && length_of(step) > 0.05F ? 1 : 0);
  way_ *= is_steady(last, piece.blob) ? kept : kShapelessShare;
  way_ += step;
  path_ *= kept;
  leg_ += step;
  if (length_of(leg_) >= kLegQuads) path_ += length_of(std::exchange(leg_, {}));
}

// From 0 for a solid body in a quiet place, to 1.
float Probation::doubt() const {
  const float pale = paleness();
  const float soft = ramp(looks_.crispness, 0.6F, 0.35F);
  const float sheer = ramp(looks_.see_through, 0.3F, 0.6F);
  const float murky = ramp(looks_.clarity, 7, 3);
  const float thin = ramp(looks_.thickness, 0.25F, 0.1F);
  const float print = ramp(looks_.overwrite, 0.55F, 0.9F);
  return std::min(
      0.3F * pale + (0.3F + 0.4F * pale) * soft + 0.7F * sheer + 0.7F * murky + 0.4F * pale * thin + 0.8F * print,
      1.0F);
}

float Probation::paleness() const { return ramp(looks_.body, 0.4F, 0.15F); }

bool Probation::is_plain(const Blob& blob, float frame_time, cv::Size frame) const {
  const bool pale = paleness() > 0.5F;
  const float share = !pale ? kPlainShare : frame_time >= kSnapshotSeconds ? kPaleSnapshotShare : kPaleShare;
  return static_cast<float>(blob.area) >= std::max(kPlainQuadsLarge, share * static_cast<float>(frame.area())) &&
         doubt() <= kPlainDoubt && (!pale || looks_.crispness >= kPaleCrispness);
}

bool Probation::is_passed(const Blob& blob, float frame_time, Sight sight, cv::Size frame) const {
  const bool plain = sight == Sight::kClear && is_plain(blob, frame_time, frame);
  if (frames_ == 1) return plain && frame_time >= kSnapshotSeconds;
  const float doubt = std::min(this->doubt() + (sight == Sight::kClear ? 0 : 0.2F), 1.0F);
  const float side = side_of(blob);
  const float gone = length_of(way_);
  const float needed = std::clamp(side * std::lerp(kPlainSides, kDoubtfulSides, doubt),
                                  std::lerp(kPlainQuadsGone, kDoubtfulQuadsGone, doubt), kAmpleQuadsGone);
  if (plain && gone >= side) return true;
  return seconds_ >= std::lerp(kPlainSeconds, kDoubtfulSeconds, doubt) &&
         gone >= std::max(needed, kDirectness * path_) && strides_ > 1.5F &&
         doubt * gone <= kDoubtfulSpeed * side * std::min(seconds_, kMemorySeconds);
}

}  // namespace rpca
