#include "objects/tracker.hpp"

#include <algorithm>
#include <cmath>

#include "image/grid.hpp"

namespace rpca {
namespace {

// Lengths are in quads, and times in seconds.
constexpr int kTileSide = 32;
// How far from where it is expected a blob may be. A new track's speed is unknown, so it gets a share of its size more.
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

// A frame in which a blob's area changes by more than this leaves only a share of its way.
constexpr double kSteadyGrowth = 1.5;
constexpr int kSteadyQuads = 6;
constexpr float kUnsteadyShare = 0.5F;

// A piece that splits off a traveller is one too, if it has this share of its area.
constexpr double kKinShare = 0.25;
// A traveller that grows this many times at once, and by more than a speck, has run into something else.
constexpr int kSuddenGrowth = 4;
constexpr int kSpeckQuads = 16;
// How long a traveller may be missing. Any other blob may be for a share of its age, within these bounds.
constexpr float kGapShare = 0.25F;
constexpr float kLongestGap = 0.5F;
constexpr float kLongestFlicker = 0.05F;

// Growth, a merge or a split moves one side of a box; travel moves both.
float common_step(cv::Range from, cv::Range to, int length, bool proven) {
  constexpr int kRagged = 2;
  constexpr int kLongestCutSide = 30;
  const int first = to.start - from.start;
  const int last = to.end - from.end;
  // A side at the frame's edge says nothing, so the other one is believed, unless it leaps or may be light that
  // spreads.
  if ((from.start == 0 && to.start == 0) || (from.end == length && to.end == length)) {
    return proven && from.size() <= kLongestCutSide && std::abs(first + last) <= from.size() / 3 + kRagged
               ? static_cast<float>(first + last)
               : 0;
  }
  if (std::abs(first - last) <= kRagged) return static_cast<float>(first + last) / 2;
  return static_cast<float>(std::clamp(0, std::min(first, last), std::max(first, last)));
}

bool is_steady(const Blob& a, const Blob& b) {
  const auto [less, more] = std::minmax(a.area, b.area);
  return more <= kSteadyGrowth * less + kSteadyQuads;
}

cv::Point2f step_between(const Blob& last, const Blob& blob, cv::Size frame) {
  const cv::Rect from = last.box;
  const cv::Rect interior{1, 1, frame.width - 2, frame.height - 2};
  // A walker's limbs swing the sides of the box to and fro, but hardly the centroid.
  if (is_steady(last, blob) && (blob.box & interior) == blob.box) return blob.centroid - last.centroid;
  const cv::Rect to = blob.box;
  return {common_step({from.x, from.br().x}, {to.x, to.br().x}, frame.width, blob.proven),
          common_step({from.y, from.br().y}, {to.y, to.br().y}, frame.height, blob.proven)};
}

template <class Visit>
void for_tiles_under(cv::Rect box, cv::Size frame, const Visit& visit) {
  box &= cv::Rect{{}, frame};
  const int columns = squares_of(frame, kTileSide).width;
  for (int y = box.y / kTileSide; y * kTileSide < box.br().y; ++y) {
    for (int x = box.x / kTileSide; x * kTileSide < box.br().x; ++x) visit(y * columns + x);
  }
}

float side_of(const Blob& blob) { return std::sqrt(static_cast<float>(blob.area)); }

}  // namespace

cv::Rect2f Tracker::Track::expected(float seconds) const {
  const float reach = kReach + (frames == 1 ? kNewReach * side_of(blob) : 0);
  return cv::Rect2f{blob.box} + (velocity * seconds - cv::Point2f{reach, reach}) + cv::Size2f{2 * reach, 2 * reach};
}

void Tracker::Track::follow(cv::Point2f step, float seconds) {
  velocity += (step / seconds - velocity) * std::max(1 / static_cast<float>(frames), kLeastVelocityGain);
  const float kept = std::exp(-seconds / kWaySeconds);
  way = kept * way + step;
  path = kept * path + std::hypot(step.x, step.y);
  lately = std::exp(-seconds / kLatelySeconds) * lately + step;
}

bool Tracker::Track::moves() const { return cv::norm(lately) > kLeastLately; }

bool Tracker::Track::has_gone_far() const {
  const float enough =
      std::max(std::clamp(kTravelShare * side_of(blob), kLeastTravel, kAmpleTravel), kStraightness * path);
  return frames >= kLeastFrames && age >= kLeastAge && cv::norm(way) >= enough;
}

Verdict Tracker::Track::verdict(float seconds) const {
  const bool shown = blob.proven && (blob.area >= kPlainQuads || age + seconds >= kFlickerSeconds);
  return {.is_object = shown || ((known || has_travelled()) && blob.area >= kLeastFaintQuads),
          .travels = has_travelled() && travel < kRestSeconds,
          .moves = moves()};
}

Tracker::Tracker(cv::Size quads) : frame_{quads}, tiles_(squares_of(quads, kTileSide).area()) {}

std::span<const Verdict> Tracker::update(std::span<const Blob> blobs, float seconds) {
  match(blobs, seconds);
  std::vector<Track> next;
  verdicts_.clear();
  for (int index = 0; const Blob& blob : blobs) {
    Track& track = next.emplace_back(continued(index++, blob, seconds));
    track.blob = blob;
    track.unseen = 0;
    if (track.has_gone_far()) {
      track.travel = 0;
    } else if (track.has_travelled()) {
      track.travel += seconds;
    }
    track.known = track.known || (blob.proven && track.age >= kLeastKnownAge && track.moves());
    verdicts_.push_back(track.verdict(seconds));
  }
  for (int index = 0; index < std::ssize(tracks_); ++index) {
    const int heir = heirs_[index].index;
    if (heir >= 0 && parents_[heir].index == index) continue;
    Track& lost = tracks_[index];
    lost.unseen += seconds;
    if (lost.unseen <
        (lost.has_travelled() ? kLongestGap : std::clamp(lost.age * kGapShare, kLongestFlicker, kLongestGap)))
      next.push_back(lost);
  }
  tracks_ = std::move(next);
  return verdicts_;
}

void Tracker::match(std::span<const Blob> blobs, float seconds) {
  for (std::vector<int>& tile : tiles_) tile.clear();
  for (int index = 0; index < std::ssize(blobs); ++index) {
    for_tiles_under(blobs[index].box, frame_, [&](int tile) { tiles_[tile].push_back(index); });
  }
  parents_.assign(blobs.size(), {});
  heirs_.assign(tracks_.size(), {});
  for (int track = 0; track < std::ssize(tracks_); ++track) {
    const cv::Rect2f expected = tracks_[track].expected(seconds + tracks_[track].unseen);
    for_tiles_under(expected, frame_, [&](int tile) {
      for (const int blob : tiles_[tile]) {
        const cv::Rect2f box = blobs[blob].box;
        const float shared = (expected & box).area();
        const float fit = shared / (expected.area() + box.area() - shared);
        if (fit > parents_[blob].fit) parents_[blob] = {track, fit};
        if (fit > heirs_[track].fit) heirs_[track] = {blob, fit};
      }
    });
  }
}

Tracker::Track Tracker::continued(int index, const Blob& blob, float seconds) const {
  const int parent = parents_[index].index;
  if (parent < 0) return {};
  Track track = tracks_[parent];
  if (heirs_[parent].index != index)
    return track.has_travelled() && blob.area > kKinShare * track.blob.area ? track : Track{};
  seconds += track.unseen;
  // Waves and leaves change their shape all the time, and what their sides do then is no travel.
  if (!is_steady(track.blob, blob)) track.way *= kUnsteadyShare;
  track.follow(step_between(track.blob, blob, frame_), seconds);
  track.age += seconds;
  track.frames = std::min(track.frames + 1, 2 * kLeastFrames);
  if (blob.area > kSuddenGrowth * track.blob.area + kSpeckQuads) {
    track.travel = -1;
    track.known = false;
    track.way = {};
    track.path = 0;
  }
  return track;
}

}  // namespace rpca
