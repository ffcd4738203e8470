#include "objects/tracker.hpp"

#include <algorithm>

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
constexpr float kAreaCost = 0.15F;
constexpr float kColourLevels = 120;
constexpr float kHiddenCost = 0.15F;
constexpr float kMostCost = 1.5F;
constexpr float kSpeckShare = 0.15F;

// An object is inside a blob, and a fragment inside an object, if this share of its box is.
constexpr float kInsideBlob = 0.45F;
constexpr float kInsideObject = 0.6F;
// Fragments may make a box this much wider or higher than usual.
constexpr float kFragmentGrowth = 1.25F;
// A blob that is suddenly this many times an object's area holds something else too, for this long at most.
constexpr float kEngulfed = 1.7F;
constexpr float kEngulfedSeconds = 0.7F;
constexpr float kInStep = 0.3F;
constexpr float kYoungSeconds = 0.7F;
constexpr float kSuperfluousShare = 1.15F;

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
constexpr float kLeapLevels = 30;
constexpr std::size_t kMostLeapers = 32;

cv::Rect2f grown(cv::Rect2f box, float by) { return box - cv::Point2f{by, by} + cv::Size2f{2 * by, 2 * by}; }

float share_inside(cv::Rect2f part, cv::Rect2f whole) { return (part & whole).area() / part.area(); }

float area_misfit(float a, float b) { return std::abs(std::log2(a / b)); }

float leeway_of(const Target& target) {
  const float sides =
      kLeewaySides + kLeewaySidesASecond * (target.unseen + target.shared) + (target.alone == 0 ? kNewLeewaySides : 0);
  return kLeewayQuads + target.side() * std::min(sides, kMostLeewaySides);
}

}  // namespace

void Tracker::update(std::span<const Piece> pieces, float seconds, Sight sight) {
  pieces_ = sight == Sight::kNone ? std::span<const Piece>{} : pieces;
  seconds_ = seconds;
  nearby_.clear();
  for (const Piece& piece : pieces_) nearby_.add(piece.blob.box);
  piece_of_.assign(targets_.size(), kNone);
  owner_of_.assign(pieces_.size(), kNone);
  colours_.clear();
  for (const Piece& piece : pieces_) colours_.push_back(Appearance{std::array{&piece}, piece.blob.centroid}.colours());

  pair_up(true);
  join_blobs();
  gather_fragments();
  pair_up(false);
  pair_leapers();
  follow_targets();
  admit(sight);
  std::erase_if(targets_, [&](const Target& target) { return has_ended(target); });
}

void Tracker::pair_up(bool trusted) {
  pairs_.clear();
  for (int t = 0; t < std::ssize(targets_); ++t) {
    const Target& target = targets_[t];
    if (target.is_trusted() != trusted) continue;
    const float leeway = leeway_of(target) / 2;
    const cv::Rect2f expected = grown(target.expected(seconds_), leeway);
    nearby_.for_each_near(grown(expected, leeway + 1), [&](int p) {
      const Blob& blob = pieces_[p].blob;
      const cv::Rect2f box = grown(blob.box, leeway);
      const float common = (box & expected).area();
      const auto quads = static_cast<float>(blob.area);
      if (common == 0 || owner_of_[p] != kNone || (trusted && quads < kSpeckShare * target.area)) return;
      const float cost =
          1 - common / (box.area() + expected.area() - common) + kAreaCost * area_misfit(quads, target.area) +
          colour_distance(target.colours, colours_[p]) / kColourLevels + (target.unseen > 0 ? kHiddenCost : 0);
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
    if (target.is_trusted() ? kLeapSides * seconds_ > 3 : target.probation->is_plain(target.last, seconds_, frame_))
      leapers.push_back(t);
  }
  for (int p = 0; p < std::ssize(pieces_); ++p) {
    if (owner_of_[p] != kNone) continue;
    const Blob& blob = pieces_[p].blob;
    for (const int t : leapers) {
      const Target& target = targets_[t];
      const auto distance = static_cast<float>(cv::norm(blob.centroid - target.centroid - target.velocity * seconds_));
      const float far = distance / (target.side() * (1 + kLeapSides * seconds_));
      const float unlike = colour_distance(target.colours, colours_[p]) / kLeapLevels;
      if (far < 1 && unlike < 1 && is_steady(target.last, blob)) pairs_.push_back({far + unlike / 2, t, p});
    }
  }
  take_cheapest_pairs();
}

void Tracker::take_cheapest_pairs() {
  std::ranges::stable_sort(pairs_, {}, &Pair::cost);
  for (const Pair& pair : pairs_) {
    if (piece_of_[pair.target] != kNone || owner_of_[pair.piece] != kNone) continue;
    piece_of_[pair.target] = pair.piece;
    owner_of_[pair.piece] = pair.target;
  }
}

void Tracker::join_blobs() {
  guests_.clear();
  for (int t = 0; t < std::ssize(targets_); ++t) {
    const Target& target = targets_[t];
    if (!target.is_trusted() || piece_of_[t] != kNone) continue;
    const cv::Rect2f expected = target.expected(seconds_);
    float best = kInsideBlob;
    nearby_.for_each_near(expected, [&](int p) {
      const float share = share_inside(expected, pieces_[p].blob.box);
      if (share <= best) return;
      // What is out of sight is not found again in anyone who passes the place.
      const float room =
          static_cast<float>(pieces_[p].blob.area) - (owner_of_[p] == kNone ? 0 : targets_[owner_of_[p]].area);
      if (target.unseen > 0 && room < target.area / 2) return;
      best = share;
      piece_of_[t] = p;
    });
    if (piece_of_[t] == kNone) continue;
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
    const cv::Rect2f expected = grown(target.expected(seconds_), kLeewayQuads);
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
      target.miss(seconds_);
      continue;
    }
    own = {&pieces_[p]};
    for (; fragment != fragments_.end() && fragment->first == t; ++fragment) own.push_back(&pieces_[fragment->second]);
    if (owner_of_[p] != t) continue;
    members = {&target};
    for (const auto& guest : std::ranges::equal_range(guests_, p, {}, &std::pair<int, int>::first)) {
      members.push_back(&targets_[guest.second]);
    }
    const bool engulfed =
        target.is_trusted() && target.alone > kEngulfedSeconds &&
        target.shared<kEngulfedSeconds&& static_cast<float>(pieces_[p].blob.area)> kEngulfed * target.area;
    if (members.size() > 1 || engulfed) {
      share_out(pieces_[p], members, seconds_);
      if (members.size() > 1) note_superfluous(pieces_[p], members);
    } else {
      target.see(own, seconds_, frame_);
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
  const bool needless = static_cast<float>(piece.blob.area) < kSuperfluousShare * largest.area ||
                        (weakest.alone < kYoungSeconds && in_step);
  weakest.superfluous = std::max(weakest.superfluous + (needless ? seconds_ : -seconds_), 0.0F);
}

void Tracker::part(Target& target, std::span<const Piece* const> pieces, std::vector<Target>& born) {
  const cv::Rect box = target.last.box;
  const std::optional<int> gap = target.parting.update(pieces, box, seconds_);
  if (!gap) return;
  born.push_back(target.narrowed_to(Slice{pieces, {*gap, box.br().x}}.pieces()));
  born.back().id = ++last_id_;
  target = target.narrowed_to(Slice{pieces, {box.x, *gap}}.pieces());
}

void Tracker::admit(Sight sight) {
  for (int p = 0; p < std::ssize(pieces_); ++p) {
    if (owner_of_[p] == kNone) targets_.emplace_back(std::array{&pieces_[p]});
  }
  for (Target& target : targets_) {
    if (target.is_trusted() || target.unseen > 0) continue;
    if (!target.probation->is_passed(target.last, seconds_, sight, frame_)) continue;
    target.probation.reset();
    if (Target* lost = find_lost(target)) {
      target.id = std::exchange(lost->id, 0);
      target.age = lost->age;
      target.origin = lost->origin;
    } else {
      target.id = ++last_id_;
    }
  }
}

Target* Tracker::find_lost(const Target& found) {
  Target* best = nullptr;
  float least = 1;
  for (Target& lost : targets_) {
    if (lost.id == 0 || lost.unseen == 0) continue;
    const auto distance = static_cast<float>(
        std::min(cv::norm(found.centroid - lost.centroid), cv::norm(found.origin - lost.last.centroid)));
    const float far = distance / (lost.side() * (kReturnSides + kReturnSidesASecond * lost.unseen));
    const float cost = std::max(
        {far, colour_distance(lost.colours, found.colours) / kReturnLevels, area_misfit(lost.area, found.area) / 2});
    if (cost >= least) continue;
    least = cost;
    best = &lost;
  }
  return best;
}

bool Tracker::has_ended(const Target& target) const {
  if (!target.is_trusted()) return target.unseen > std::min(kCandidateGap, target.alone / 2);
  if (target.id == 0 || target.superfluous > std::min(kLongestSuperfluous, target.alone / 2)) return true;
  const cv::Rect interior{1, 1, frame_.width - 2, frame_.height - 2};
  const bool at_edge = (target.last.box & interior) != target.last.box;
  return target.unseen > (at_edge ? kEdgeGap : kLongestHiding);
}

void Tracker::report(const Settings& settings, Shift shift, FrameReport& report) const {
  report.tracks.clear();
  report.hidden.clear();
  const auto place = [&](cv::Point2f quads) { return Point{kQuad * quads.x + shift.x, kQuad * quads.y + shift.y}; };
  for (const Target& target : targets_) {
    if (!target.is_trusted()) continue;
    const float quads = target.shared > 0 ? target.area : static_cast<float>(target.last.area);
    const Object object = in_pixels(target.box, quads, shift, pixels_);
    if (target.unseen > 0 || object.width == 0 || object.area < settings.min_area || object.area > settings.max_area) {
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
