#include "objects/tracker.hpp"

#include <algorithm>

#include "linalg/quantile.hpp"
#include "objects/object_finder.hpp"
#include "objects/sharing.hpp"
#include "objects/step.hpp"

namespace rpca {
namespace {

// Lengths are in quads or in sides, which are those of a square of an object's area. Times are in seconds.
// How far from where it is expected an object may be: always, and more for each second out of sight or in a group.
constexpr float kLeewayQuads = 1.5F;
constexpr float kLeewaySides = 0.15F;
constexpr float kLeewaySidesASecond = 1;
constexpr float kMostLeewaySides = 1;
constexpr float kNewLeewaySides = 0.6F;
// What a pairing costs beside 1 for no overlap: for twice the area, for these levels of colour, and for being hidden.
constexpr float kAreaCost = 0.1F;
constexpr float kColourLevels = 50;
constexpr float kHiddenCost = 0.15F;
constexpr float kMostCost = 1.5F;
constexpr float kSpeckShare = 0.15F;

// An object is inside a blob, and a fragment inside an object, if this share of its box is.
constexpr float kInsideBlob = 0.45F;
constexpr float kRoomWeight = 0.4F;
constexpr float kLeastRoom = 0.5F;
constexpr float kInsideObject = 0.6F;
// Fragments may make a box this much wider or higher than usual.
constexpr float kFragmentGrowth = 1.25F;
// A track is superfluous in a blob that is hardly larger than another member, or far too small for them all, or if it
// is young and keeps in step with the oldest.
constexpr float kOvercrowded = 2;
constexpr float kInStep = 0.3F;
constexpr float kYoungSeconds = 0.7F;
constexpr float kSuperfluousShare = 1.15F;

// How long it takes for a track to end, for one on probation, and for one that was last seen at the edge.
constexpr float kLongestHiding = 3;
constexpr float kLongestSuperfluous = 2;
constexpr float kCandidateGap = 0.3F;
constexpr float kEdgeGap = 0.3F;
// An object that turns up again is within this many sides of where it should be, and more for each second.
constexpr float kReturnSides = 1;
constexpr float kReturnSidesASecond = 1;
constexpr float kReturnLevels = 50;
// A plain body may leap up to this many sides a second, between pictures that do not overlap.
constexpr float kLeapSides = 25;
constexpr float kLeastLeapSides = 3;
constexpr float kLeapLevels = 30;
constexpr std::size_t kMostLeapers = 32;
// This many airborne things are a swarm, which takes in what is up to this many times as large as most of them.
constexpr float kSwarm = 3;
constexpr float kSwarmAreas = 2.5F;
constexpr float kSwarmRiseSeconds = 0.2F;
constexpr float kSwarmFallSeconds = 8;

cv::Rect2f grown(cv::Rect2f box, float by) { return box - cv::Point2f{by, by} + cv::Size2f{2 * by, 2 * by}; }

float share_inside(cv::Rect2f part, cv::Rect2f whole) { return (part & whole).area() / part.area(); }

float area_misfit(float a, float b) { return std::abs(std::log2(a / b)); }

float leeway_of(const Target& target) {
  const float sides =
      kLeewaySides + kLeewaySidesASecond * (target.unseen + target.shared) + (target.alone == 0 ? kNewLeewaySides : 0);
  return kLeewayQuads + target.side() * std::min(sides, kMostLeewaySides);
}

// The one that `found` is, after a time out of sight in which it did not go as expected.
Target* find_among(std::span<Target* const> lost, const Target& found) {
  Target* best = nullptr;
  float least = 1;
  for (Target* other : lost) {
    const float distance =
        std::min(length_of(found.centroid - other->centroid), length_of(found.origin - other->last.centroid));
    const float far = distance / (other->side() * (kReturnSides + kReturnSidesASecond * other->unseen));
    if (other->id == 0 || far >= least) continue;
    const float cost = std::max({far, colour_distance(other->colours, found.colours) / kReturnLevels,
                                 area_misfit(other->area, found.area) / 2});
    if (cost >= least) continue;
    least = cost;
    best = other;
  }
  return best;
}

}  // namespace

void Tracker::update(std::span<const Piece> pieces, float seconds, Sight sight) {
  pieces_ = sight == Sight::kNone ? std::span<const Piece>{} : pieces;
  now_.seconds = seconds;
  now_.sight = sight;
  nearby_.clear();
  for (const Piece& piece : pieces_) nearby_.add(piece.blob.box);
  piece_of_.assign(targets_.size(), kNone);
  owner_of_.assign(pieces_.size(), kNone);
  appearances_.clear();
  for (const Piece& piece : pieces_) appearances_.emplace_back(std::array{&piece}, piece.blob.centroid);

  pair_up(true);
  join_blobs();
  gather_fragments();
  pair_up(false);
  pair_leapers();
  follow_targets();
  admit();
  std::erase_if(targets_, [&](const Target& target) { return has_ended(target); });
}

void Tracker::move(const Homography& map, cv::Size pixels) {
  now_.frame = pixels / kQuad;
  nearby_ = TileIndex{now_.frame};
  for (Target& target : targets_) target.carry(map.scaled(1.0 / kQuad));
}

void Tracker::pair_up(bool trusted) {
  pairs_.clear();
  for (int t = 0; t < std::ssize(targets_); ++t) {
    const Target& target = targets_[t];
    if (target.is_trusted() != trusted) continue;
    const float leeway = leeway_of(target) / 2;
    const cv::Rect2f expected = grown(target.expected(now_.seconds), leeway);
    nearby_.for_each_near(grown(expected, leeway + 1), [&](int p) {
      const Blob& blob = pieces_[p].blob;
      const cv::Rect2f box = grown(blob.box, leeway);
      const float common = (box & expected).area();
      const auto quads = static_cast<float>(blob.area);
      if (common == 0 || owner_of_[p] != kNone || (trusted && quads < kSpeckShare * target.area)) return;
      const float cost = 1 - common / (box.area() + expected.area() - common) +
                         kAreaCost * area_misfit(quads, target.area) +
                         colour_distance(target.colours, appearances_[p].colours()) / kColourLevels +
                         (target.unseen > 0 ? kHiddenCost : 0);
      if (cost < kMostCost) pairs_.push_back({cost, t, p});
    });
  }
  take_cheapest_pairs();
}

// With few pictures a second, or close to the camera, a body is nowhere near its last place.
void Tracker::pair_leapers() {
  pairs_.clear();
  std::vector<int> leapers;
  for (int t = 0; t < std::ssize(targets_) && leapers.size() < kMostLeapers; ++t) {
    const Target& target = targets_[t];
    if (piece_of_[t] != kNone || target.unseen > 0) continue;
    if (target.is_trusted() ? kLeapSides * now_.seconds > kLeastLeapSides
                            : target.probation->is_plain(target.last, now_))
      leapers.push_back(t);
  }
  for (int p = 0; p < std::ssize(pieces_); ++p) {
    if (owner_of_[p] != kNone) continue;
    const Blob& blob = pieces_[p].blob;
    for (const int t : leapers) {
      const Target& target = targets_[t];
      const auto distance =
          static_cast<float>(cv::norm(blob.centroid - target.centroid - target.velocity * now_.seconds));
      const float far = distance / (target.side() * (1 + kLeapSides * now_.seconds));
      const float unlike = colour_distance(target.colours, appearances_[p].colours()) / kLeapLevels;
      if (far < 1 && unlike < 1 && area_misfit(target.area, static_cast<float>(blob.area)) < 1)
        pairs_.push_back({far + unlike / 2, t, p});
    }
  }
  take_cheapest_pairs();
}

void Tracker::take_cheapest_pairs() {
  std::ranges::sort(pairs_, {}, &Pair::cost);
  for (const Pair& pair : pairs_) {
    if (piece_of_[pair.target] != kNone || owner_of_[pair.piece] != kNone) continue;
    piece_of_[pair.target] = pair.piece;
    owner_of_[pair.piece] = pair.target;
  }
}

void Tracker::join_blobs() {
  guests_.clear();
  spare_.clear();
  for (auto owner = owner_of_.begin(); const Piece& piece : pieces_) {
    spare_.push_back(static_cast<float>(piece.blob.area) - (*owner == kNone ? 0 : targets_[*owner].area));
    ++owner;
  }
  for (int t = 0; t < std::ssize(targets_); ++t) {
    const Target& target = targets_[t];
    if (!target.is_trusted() || piece_of_[t] != kNone) continue;
    const cv::Rect2f expected = target.expected(now_.seconds);
    float best = kInsideBlob;
    nearby_.for_each_near(expected, [&](int p) {
      // Whether the blob is large enough to hold it too.
      const float room = std::clamp(spare_[p] / target.area, 0.0F, 1.0F);
      const float inside = share_inside(expected, pieces_[p].blob.box);
      // What is out of sight is not found again in anyone who passes the place.
      if (inside == 0 || (target.unseen > 0 && room < kLeastRoom)) return;
      if (const float fit = inside + kRoomWeight * room; fit > best) {
        best = fit;
        piece_of_[t] = p;
      }
    });
    if (piece_of_[t] == kNone) continue;
    spare_[piece_of_[t]] -= target.area;
    if (int& owner = owner_of_[piece_of_[t]]; owner == kNone) {
      owner = t;
    } else {
      guests_.emplace_back(piece_of_[t], t);
    }
  }
  std::ranges::sort(guests_);
}

// A post, or a belt of the background's colour, cuts an object into several pieces.
void Tracker::gather_fragments() {
  fragments_.clear();
  for (int t = 0; t < std::ssize(targets_); ++t) {
    if (piece_of_[t] == kNone) continue;
    const Target& target = targets_[t];
    const cv::Rect2f expected = grown(target.expected(now_.seconds), kLeewayQuads);
    const cv::Rect2f usual = grown({middle_of(expected) - cv::Point2f{target.size} / 2, target.size}, kLeewayQuads);
    cv::Rect2f whole = pieces_[piece_of_[t]].blob.box;
    const cv::Size2f largest{std::max(whole.width, kFragmentGrowth * target.size.width + 1),
                             std::max(whole.height, kFragmentGrowth * target.size.height + 1)};
    nearby_.for_each_near(expected | usual, [&](int p) {
      const cv::Rect2f box = pieces_[p].blob.box;
      const cv::Rect2f both = whole | box;
      if (owner_of_[p] != kNone || share_inside(box, expected | usual) < kInsideObject) return;
      if (both.width > largest.width || both.height > largest.height) return;
      whole = both;
      owner_of_[p] = t;
      fragments_.emplace_back(t, p);
    });
  }
}

void Tracker::follow_targets() {
  std::vector<const Piece*> own;
  std::vector<Target*> members;
  std::vector<Target> born;
  auto fragment = fragments_.begin();
  for (int t = 0; t < std::ssize(targets_); ++t) {
    Target& target = targets_[t];
    const int p = piece_of_[t];
    if (p == kNone) {
      target.miss(now_.seconds);
      continue;
    }
    own = {&pieces_[p]};
    for (; fragment != fragments_.end() && fragment->first == t; ++fragment) own.push_back(&pieces_[fragment->second]);
    if (owner_of_[p] != t) continue;
    members = {&target};
    for (const auto& guest : std::ranges::equal_range(guests_, p, {}, &std::pair<int, int>::first)) {
      members.push_back(&targets_[guest.second]);
    }
    if (members.size() > 1 || target.is_engulfed_by(pieces_[p])) {
      share_out(pieces_[p], members, now_.seconds);
      if (members.size() > 1) note_superfluous(pieces_[p], members);
    } else {
      target.see(own, appearances_[p], now_);
      if (target.is_trusted()) part(target, own, born);
    }
  }
  targets_.insert(targets_.end(), born.begin(), born.end());
}

// Two tracks on one object would never part again.
void Tracker::note_superfluous(const Piece& piece, std::span<Target* const> members) const {
  Target& weakest = *std::ranges::min(members, {}, &Target::alone);
  const Target& largest = *std::ranges::max(members, {}, &Target::area);
  const Target& oldest = *std::ranges::max(members, {}, &Target::alone);
  const bool in_step = cv::norm(weakest.velocity - oldest.velocity) < kInStep * cv::norm(oldest.velocity);
  const auto room = static_cast<float>(piece.blob.area);
  float claimed = 0;
  for (const Target* member : members) claimed += member->area;
  const bool needless = room < kSuperfluousShare * largest.area || claimed > kOvercrowded * room ||
                        (weakest.alone < kYoungSeconds && in_step);
  weakest.superfluous = std::max(weakest.superfluous + (needless ? now_.seconds : -now_.seconds), 0.0F);
}

void Tracker::part(Target& target, std::span<const Piece* const> pieces, std::vector<Target>& born) {
  const cv::Rect box = target.last.box;
  const std::optional<int> gap = target.parting.update(pieces, box, now_.seconds);
  if (!gap) return;
  born.push_back(target.narrowed_to(Slice{pieces, {*gap, box.br().x}}.pieces()));
  born.back().id = ++last_id_;
  target = target.narrowed_to(Slice{pieces, {box.x, *gap}}.pieces());
}

// One drop looks like a far visitor in a pale coat. Many at once, frame after frame, are weather.
void Tracker::measure_swarm() {
  areas_.clear();
  for (const Target& target : targets_) {
    if (!target.is_trusted() && target.unseen == 0 && target.probation->is_airborne(target.last)) {
      areas_.push_back(target.area);
    }
  }
  const auto count = static_cast<float>(areas_.size());
  airborne_ += (count - airborne_) * gain_of(now_.seconds, count > airborne_ ? kSwarmRiseSeconds : kSwarmFallSeconds);
  if (airborne_ < kSwarm) {
    now_.swarm = 0;
  } else if (!areas_.empty()) {
    const float area = kSwarmAreas * quantile_of(areas_, 0.8);
    now_.swarm += (area - now_.swarm) * (area > now_.swarm ? 0.5F : gain_of(now_.seconds, kSwarmFallSeconds));
  }
}

void Tracker::admit() {
  for (int p = 0; p < std::ssize(pieces_); ++p) {
    if (owner_of_[p] == kNone) targets_.emplace_back(std::array{&pieces_[p]});
  }
  measure_swarm();
  std::vector<Target*> lost;
  for (Target& target : targets_) {
    if (target.is_trusted() && target.unseen > 0) lost.push_back(&target);
  }
  for (Target& target : targets_) {
    if (target.is_trusted() || target.unseen > 0) continue;
    if (!target.probation->is_passed(target.last, now_)) continue;
    target.probation.reset();
    if (Target* same = find_among(lost, target)) {
      target.id = std::exchange(same->id, 0);
      target.age = same->age;
      target.origin = same->origin;
    } else {
      target.id = ++last_id_;
    }
  }
}

bool Tracker::has_ended(const Target& target) const {
  if (!target.is_trusted()) return target.unseen > std::min(kCandidateGap, target.alone / 2);
  if (target.id == 0 || target.is_scenery || target.superfluous > std::min(kLongestSuperfluous, target.alone / 2))
    return true;
  return target.unseen > (touches_edge(target.last.box, now_.frame) ? kEdgeGap : kLongestHiding);
}

void Tracker::report(const Settings& settings, const Homography& to_frame, FrameReport& report) const {
  report.tracks.clear();
  report.hidden.clear();
  const auto place = [&](cv::Point2f quads) {
    const cv::Point2d pixel = to_frame(kQuad * quads);
    return Point{pixel.x, pixel.y};
  };
  for (const Target& target : targets_) {
    if (!target.is_trusted()) continue;
    const float quads = target.shared > 0 ? target.area : static_cast<float>(target.last.area);
    const Object object = in_pixels(target.box, quads, to_frame, pixels_);
    const bool too_large = settings.max_area < 1 &&
                           (target.is_entering || target.full_area > settings.max_area * (pixels_ / kQuad).area());
    if (target.unseen > 0 || object.width == 0 || object.area < settings.min_area || too_large) {
      report.hidden.push_back(target.id);
      continue;
    }
    report.tracks.push_back({object, target.id, place(target.centroid),
                             Point{kQuad * target.velocity.x, kQuad * target.velocity.y}, place(target.origin),
                             target.age, target.rest});
  }
  std::ranges::sort(report.tracks, {}, &Track::id);
}

}  // namespace rpca
