#include "objects/probation.hpp"

#include <algorithm>

#include "objects/step.hpp"

namespace rpca {
namespace {

// Lengths are in quads or in sides, which are those of a square of the thing's area. Times are in seconds.
constexpr float kLeastLooksGain = 0.1F;
constexpr float kMemorySeconds = 20;
constexpr float kPaceSeconds = 0.25F;
// The path is measured in legs of this length, so that the swing of limbs adds nothing to it.
constexpr float kLegQuads = 1.5F;
constexpr float kLegSides = 0.5F;
constexpr float kLeastStride = 0.05F;
// A frame in which its area changes much leaves this share of its way.
constexpr float kShapelessShare = 0.6F;

/// What a thing has to show with no doubt, and with the most.
struct Demand {
  [[nodiscard]] float at(float doubt) const { return std::lerp(plain, doubtful, doubt); }

  float plain = 0;
  float doubtful = 0;
};
constexpr Demand kSeconds{0.1F, 2.5F};
constexpr Demand kStrides{1.5F, 5};
constexpr Demand kSidesGone{0.2F, 1};
constexpr Demand kQuadsGone{2, 10};
constexpr Demand kAmpleQuadsGone{24, 60};
constexpr float kDirectness = 0.7F;
// Sides a second, times doubt. A runner makes 7, and an insect near the lens seldom under 10.
constexpr float kFastestDoubtful = 4;
constexpr float kFastestInWeather = 2.5F;
constexpr float kPoorSightDoubt = 0.1F;

// A plain body covers this share of the frame.
constexpr float kPlainShare = 0.0005F;
constexpr float kLeastPlainQuads = 30;
/// A pale one needs more. Less is asked where one picture may be all that there is.
struct Plainness {
  float doubt = 0;
  float pale_doubt = 0;
  float pale_share = 0;
};
constexpr Plainness kPlainInVideo{0.15F, 0.4F, 0.02F};
constexpr Plainness kPlainInSnapshots{0.35F, 0.5F, 0.002F};
constexpr float kPaleCrispness = 0.82F;
// From this time between pictures on, a visitor may be in only one.
constexpr float kSnapshotSeconds = 0.4F;

// Above this share of the frame, what shows the ground through it is a beam, however it moves.
constexpr float kBeamShare = 0.005F;
// The first flakes come before there is a swarm. They are below this share of the frame, and fall.
constexpr float kFlakeShare = 0.001F;

float share_of(const Blob& blob, cv::Size frame) {
  return static_cast<float>(blob.area) / static_cast<float>(frame.area());
}

}  // namespace

void Probation::follow(const Blob& last, const Piece& piece, bool stirs, float seconds, const Conditions& now) {
  ++frames_;
  seconds_ += seconds;
  looks_.blend(Looks{piece}, std::max(1 / static_cast<float>(frames_), kLeastLooksGain));
  const float kept = 1 - gain_of(seconds, kMemorySeconds);
  // A body that the edge cuts off, such as an arm or someone at the door, may never move both sides of its box.
  const bool reaches_in = !is_pale() && touches_edge(piece.blob.box, now.frame) && is_steady(last, piece.blob);
  cv::Point2f step = reaches_in ? piece.blob.centroid - last.centroid : step_between(last, piece.blob, now.frame);
  if (!stirs) step = {};
  was_large_ = was_large_ || share_of(piece.blob, now.frame) > kBeamShare;
  velocity_ += (step / seconds - velocity_) * gain_of(seconds, kPaceSeconds);
  strides_ = kept * strides_ + (step.dot(way_ + step) > 0 && length_of(step) > kLeastStride ? 1 : 0);
  way_ = way_ * (is_steady(last, piece.blob) ? kept : kShapelessShare) + step;
  path_ *= kept;
  leg_ += step;
  if (length_of(leg_) >= std::max(kLegQuads, kLegSides * side_of(last))) path_ += length_of(std::exchange(leg_, {}));

  // What an insect does, or does to something that it passes, earns nothing.
  const float fastest = is_weather(last, now) ? kFastestInWeather : kFastestDoubtful;
  const bool races = doubt(last, now) * length_of(velocity_) > fastest * side_of(last) && !is_plain(last, now);
  if (races || has_run_into_something(last, piece.blob)) {
    way_ = leg_ = {};
    path_ = seconds_ = strides_ = 0;
  }
}

bool Probation::is_weather(const Blob& blob, const Conditions& now) const {
  const bool falls = velocity_.y > std::abs(velocity_.x) && share_of(blob, now.frame) < kFlakeShare;
  return is_pale() && (falls || static_cast<float>(blob.area) <= now.swarm);
}

float Probation::doubt(const Blob& blob, const Conditions& now) const {
  if (is_weather(blob, now)) return 1;
  return std::min(looks_.doubt() + (now.sight == Sight::kClear ? 0 : kPoorSightDoubt), 1.0F);
}

bool Probation::is_airborne(const Blob& blob) const {
  return is_pale() && (frames_ == 1 || length_of(velocity_) > kFastestInWeather * side_of(blob));
}

bool Probation::is_plain(const Blob& blob, const Conditions& now) const {
  const Plainness& least = now.seconds >= kSnapshotSeconds ? kPlainInSnapshots : kPlainInVideo;
  const auto area = static_cast<float>(blob.area);
  const float share = share_of(blob, now.frame);
  if (area < kLeastPlainQuads || is_weather(blob, now)) return false;
  if (!is_pale()) return share >= kPlainShare && looks_.doubt() <= least.doubt;
  return share >= least.pale_share && area > 2 * now.swarm && looks_.doubt() <= least.pale_doubt &&
         looks_.crispness >= kPaleCrispness;
}

bool Probation::is_passed(const Blob& blob, const Conditions& now) const {
  const bool plain = is_plain(blob, now);
  if (frames_ == 1)
    return plain && now.sight == Sight::kClear && now.seconds >= kSnapshotSeconds && !looks_.may_be_ghost();
  const float side = side_of(blob);
  const float gone = length_of(way_);
  if (plain && gone >= side) return true;
  if (looks_.is_lit_ground() && was_large_) return false;
  const float doubt = this->doubt(blob, now);
  // A thread or a branch that sways may seem to slide far along itself.
  const float length = std::lerp(side, length_of(cv::Point{blob.box.size()}) / 2, doubt);
  const float needed = std::clamp(length * kSidesGone.at(doubt), kQuadsGone.at(doubt), kAmpleQuadsGone.at(doubt));
  return seconds_ >= kSeconds.at(doubt) && strides_ > kStrides.at(doubt) &&
         gone >= std::max(needed, kDirectness * path_) && looks_.print() < 0.5F;
}

}  // namespace rpca
