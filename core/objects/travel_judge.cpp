#include "objects/travel_judge.hpp"

#include <algorithm>
#include <cmath>

#include "objects/step.hpp"

namespace rpca {
namespace {

// Lengths are in quads, and times in seconds.
// How far from where it is expected a blob may be. A new trail's speed is unknown, so it gets a share of its size more.
constexpr float kReach = 1;
constexpr float kNewReach = 0.5F;
constexpr float kLeastVelocityGain = 0.3F;
constexpr float kWaySeconds = 3;
constexpr float kLatelySeconds = 1;
constexpr float kLeastLately = 1.2F;

// A traveller has gone this share of its size, within these bounds, and this share of its path leads one way.
constexpr float kTravelShare = 0.7F;
constexpr float kLeastTravel = 3;
constexpr float kAmpleTravel = 12;
constexpr float kStraightness = 0.7F;
constexpr int kLeastFrames = 4;
constexpr float kLeastAge = 0.3F;
constexpr int kLeastFaintQuads = 4;

// It teaches the noise again after a rest of this long, so that water which seemed to travel is learned in the end.
constexpr float kRestSeconds = 1;

// A blob that is proven while it moves, at this age or more, stays an object through frames that do not prove it.
constexpr float kLeastKnownAge = 0.6F;
// A proven blob below this size is an object only once it has outlasted a flicker.
constexpr int kPlainQuads = 60;
constexpr float kFlickerSeconds = 0.07F;

// A frame in which a blob's area changes much leaves only this share of its way.
constexpr float kUnsteadyShare = 0.5F;

// A piece that splits off a traveller is one too, if it has this share of its area.
constexpr double kKinShare = 0.25;
// How long a traveller may be missing. Any other blob may be for a share of its age, within these bounds.
constexpr float kGapShare = 0.25F;
constexpr float kLongestGap = 0.5F;
constexpr float kLongestFlicker = 0.05F;

}  // namespace

cv::Rect2f TravelJudge::Trail::expected(float seconds) const {
  const float reach = kReach + (frames == 1 ? kNewReach * side_of(blob) : 0);
  return cv::Rect2f{blob.box} + (velocity * seconds - cv::Point2f{reach, reach}) + cv::Size2f{2 * reach, 2 * reach};
}

void TravelJudge::Trail::follow(cv::Point2f step, float seconds) {
  velocity += (step / seconds - velocity) * std::max(1 / static_cast<float>(frames), kLeastVelocityGain);
  const float kept = std::exp(-seconds / kWaySeconds);
  way = kept * way + step;
  path = kept * path + std::hypot(step.x, step.y);
  lately = std::exp(-seconds / kLatelySeconds) * lately + step;
}

void TravelJudge::Trail::forget_travel() {
  travel = -1;
  known = false;
  way = {};
  path = 0;
}

bool TravelJudge::Trail::moves() const { return cv::norm(lately) > kLeastLately; }

bool TravelJudge::Trail::has_gone_far() const {
  const float enough =
      std::max(std::clamp(kTravelShare * side_of(blob), kLeastTravel, kAmpleTravel), kStraightness * path);
  return frames >= kLeastFrames && age >= kLeastAge && cv::norm(way) >= enough;
}

Verdict TravelJudge::Trail::verdict(float seconds) const {
  const bool shown = blob.proven && (blob.area >= kPlainQuads || age + seconds >= kFlickerSeconds);
  return {.is_object = shown || ((known || has_travelled()) && blob.area >= kLeastFaintQuads),
          .travels = has_travelled() && travel < kRestSeconds,
          .moves = moves()};
}

TravelJudge::TravelJudge(cv::Size quads) : frame_{quads}, nearby_{quads} {}

std::span<const Verdict> TravelJudge::update(std::span<const Blob> blobs, float seconds) {
  match(blobs, seconds);
  std::vector<Trail> next;
  verdicts_.clear();
  for (int index = 0; const Blob& blob : blobs) {
    Trail& trail = next.emplace_back(continued(index++, blob, seconds));
    trail.blob = blob;
    trail.unseen = 0;
    if (trail.has_gone_far()) {
      trail.travel = 0;
    } else if (trail.has_travelled()) {
      trail.travel += seconds;
    }
    trail.known = trail.known || (blob.proven && trail.age >= kLeastKnownAge && trail.moves());
    verdicts_.push_back(trail.verdict(seconds));
  }
  for (int index = 0; index < std::ssize(trails_); ++index) {
    const int heir = heirs_[index].index;
    if (heir >= 0 && parents_[heir].index == index) continue;
    Trail& lost = trails_[index];
    lost.unseen += seconds;
    if (lost.unseen <
        (lost.has_travelled() ? kLongestGap : std::clamp(lost.age * kGapShare, kLongestFlicker, kLongestGap)))
      next.push_back(lost);
  }
  trails_ = std::move(next);
  return verdicts_;
}

void TravelJudge::forget_travel() {
  for (Trail& trail : trails_) trail.forget_travel();
}

void TravelJudge::match(std::span<const Blob> blobs, float seconds) {
  nearby_.clear();
  for (const Blob& blob : blobs) nearby_.add(blob.box);
  parents_.assign(blobs.size(), {});
  heirs_.assign(trails_.size(), {});
  for (int trail = 0; trail < std::ssize(trails_); ++trail) {
    const cv::Rect2f expected = trails_[trail].expected(seconds + trails_[trail].unseen);
    nearby_.for_each_near(expected, [&](int blob) {
      const cv::Rect2f box = blobs[blob].box;
      const float shared = (expected & box).area();
      const float fit = shared / (expected.area() + box.area() - shared);
      if (fit > parents_[blob].fit) parents_[blob] = {trail, fit};
      if (fit > heirs_[trail].fit) heirs_[trail] = {blob, fit};
    });
  }
}

TravelJudge::Trail TravelJudge::continued(int index, const Blob& blob, float seconds) const {
  const int parent = parents_[index].index;
  if (parent < 0) return {};
  Trail trail = trails_[parent];
  if (heirs_[parent].index != index) {
    if (blob.area <= kKinShare * trail.blob.area) return {};
    if (trail.has_travelled()) return trail;
    // One of two who part, or who pass close by, has been there all along, and must not blink out as a flicker.
    Trail parted;
    parted.age = std::min(trail.age, kFlickerSeconds);
    return parted;
  }
  seconds += trail.unseen;
  // Waves and leaves change their shape all the time, and what their sides do then is no travel.
  if (!is_steady(trail.blob, blob)) trail.way *= kUnsteadyShare;
  trail.follow(step_between(trail.blob, blob, frame_), seconds);
  trail.age += seconds;
  trail.frames = std::min(trail.frames + 1, 2 * kLeastFrames);
  if (has_run_into_something(trail.blob, blob)) trail.forget_travel();
  return trail;
}

}  // namespace rpca
