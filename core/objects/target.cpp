#include "objects/target.hpp"

#include <algorithm>

#include "objects/step.hpp"

namespace rpca {
namespace {

// How long it takes to forget.
constexpr float kVelocitySeconds = 0.15F;
constexpr float kSharedVelocitySeconds = 0.35F;
constexpr float kHiddenVelocitySeconds = 1.5F;
constexpr float kWholeSizeSeconds = 0.25F;
constexpr float kSizeSeconds = 0.5F;
constexpr float kColourSeconds = 1;
constexpr float kSharedSizeSeconds = 1;
constexpr float kWholeGain = 0.7F;
// A box leaves out what is this far from the centroid: a thread or a sliver of shadow. A full ellipse ends at 2.
constexpr float kBoxDeviations = 2.3F;
constexpr float kSharedDeviations = 2;
// A view that is this much smaller or larger than usual is a part, or more than the object.
constexpr float kWholeShare = 0.75F;

// It takes a blob of this many times its area for its own only after this long, and one of far more only if that stirs.
constexpr float kEngulfed = 1.7F;
constexpr float kEngulfedSeconds = 0.7F;
constexpr float kSwamped = 6;
// One that comes in over the edge has its size once it is this old and has stopped growing.
constexpr float kEnteringSeconds = 1;
constexpr float kEnteringGrowth = 1.05F;
// One that stays in a place is looked at again this often, in case it is only leaves or print.
constexpr float kStaySeconds = 2;
constexpr float kRestlessLevels = 6;
constexpr float kSceneryDoubt = 0.6F;

// It has left its resting place after this many sides, or quads, if this share of it has changed lately.
constexpr float kRestSides = 0.08F;
constexpr float kRestQuads = 1;
constexpr float kStirredShare = 0.1F;
constexpr float kCalmSeconds = 1;

bool is_alike(float a, float b) { return std::min(a / b, b / a) > kWholeShare; }

Blob joined(std::span<const Piece* const> pieces) {
  Blob whole{.box = {}, .proven = true};
  for (const Piece* piece : pieces) {
    whole.box |= piece->blob.box;
    whole.area += piece->blob.area;
    whole.centroid += piece->blob.centroid * piece->blob.area;
  }
  whole.centroid /= whole.area;
  return whole;
}

Spread spread_of(std::span<const Piece* const> pieces, cv::Point2f centroid) {
  Moments moments;
  for (const Piece* piece : pieces) {
    const cv::Point2f corner = cv::Point2f{piece->patch->area.tl()} - centroid;
    for (const Regions::Run& run : piece->runs) {
      const auto width = static_cast<float>(run.end - run.first);
      moments.add(corner + cv::Point2f{cv::Point{run.first, run.y}} + cv::Point2f{width, 1} / 2, width, width);
    }
  }
  return moments.spread();
}

cv::Rect2f box_around(cv::Point2f centroid, const Spread& spread, float deviations) {
  const cv::Point2f half = deviations * spread.deviations();
  return {centroid - half, centroid + half};
}

}  // namespace

Target::Target(std::span<const Piece* const> pieces)
    : probation{*pieces.front()},
      last{joined(pieces)},
      box{last.box},
      centroid{last.centroid},
      origin{centroid},
      area{static_cast<float>(last.area)},
      full_area{area},
      size{box.size()},
      spread{spread_of(pieces, centroid)},
      appearance{pieces, centroid},
      colours{appearance.colours()},
      resting_place{centroid} {}

Target Target::narrowed_to(std::span<const Piece* const> pieces) const {
  Target part{pieces};
  part.probation.reset();
  part.id = id;
  part.velocity = velocity;
  part.origin += origin - centroid;
  part.age = age;
  part.alone = alone;
  part.is_entering = false;
  return part;
}

void Target::carry(const Homography& map) {
  const auto zoom = static_cast<float>(map.zoom_at(centroid));
  for (cv::Point2f* place : {&centroid, &origin, &last.centroid, &abode, &resting_place}) *place = map(*place);
  box = map.bounds_of(box);
  last.box = map.bounds_of(last.box);
  velocity *= zoom;
  size *= zoom;
  for (float* square : {&area, &full_area, &spread.xx, &spread.xy, &spread.yy}) *square *= zoom * zoom;
}

void Target::grow_towards(const Spread& seen, float seconds) {
  const float gain = gain_of(seconds, kSharedSizeSeconds);
  const auto extent = [&] { return std::sqrt(spread.determinant()); };
  const float before = extent();
  spread.blend(seen, gain);
  area *= extent() / before;
}

bool Target::is_engulfed_by(const Piece& piece) const {
  if (probation || is_entering) return false;
  const float growth =
      static_cast<float>(piece.blob.area) / std::max(area, shared > 0 ? 0 : static_cast<float>(last.area));
  return growth > kEngulfed && alone > kEngulfedSeconds && shared < kEngulfedSeconds;
}

void Target::move(cv::Point2f step, float seconds, float gain) { velocity += (step / seconds - velocity) * gain; }

void Target::see(std::span<const Piece* const> pieces, const Appearance& first, const Conditions& now) {
  const float seconds = now.seconds;
  const Blob blob = joined(pieces);
  const auto last_quads = static_cast<float>(last.area);
  const float since = unseen + seconds;
  const float youth = seconds / (alone + seconds);
  note_calm(*pieces.front(), seconds);
  if (probation) probation->follow(last, *pieces.front(), calm < kCalmSeconds, since, now);
  if (shared == 0) {
    move(step_between(last, blob, now.frame), since, std::max(gain_of(seconds, kVelocitySeconds), youth));
  }
  is_scenery = shared > 0 && static_cast<float>(blob.area) > kSwamped * area && pieces.front()->stirred < kStirredShare;
  last = blob;
  centroid = blob.centroid;
  const Spread seen = spread_of(pieces, centroid);
  box = cv::Rect2f{blob.box} & box_around(centroid, seen, kBoxDeviations);

  const auto quads = static_cast<float>(blob.area);
  const bool whole = probation || is_alike(quads, area) || (shared == 0 && is_alike(quads, last_quads) && was_whole);
  was_whole = whole;
  const float gain = probation ? 0.5F : std::max(gain_of(seconds, whole ? kWholeSizeSeconds : kSizeSeconds), youth);
  area += (quads - area) * gain;
  size += (box.size() - size) * gain;
  spread.blend(seen, whole ? kWholeGain : gain);
  if (whole) {
    appearance = pieces.size() == 1 ? first : Appearance{pieces, centroid};
    colours += (appearance.colours() - colours) * std::max(gain_of(seconds, kColourSeconds), youth);
  }
  age += seconds;
  alone += seconds;
  unseen = shared = superfluous = 0;
  note_rest(seconds);
  if (!probation) check_stay(*pieces.front(), seconds);

  const bool cut_off = touches_edge(blob.box, now.frame);
  is_entering = is_entering && cut_off && (age < kEnteringSeconds || quads > kEnteringGrowth * area);
  full_area = cut_off ? std::max(full_area, quads) : quads;
}

// A visitor who passes a clock or a bush must not leave his track there, to keep an event open for ever.
void Target::check_stay(const Piece& piece, float seconds) {
  stay += seconds;
  if (length_of(centroid - abode) > side()) {
    abode = centroid;
    stay = 0;
  }
  if (stay < kStaySeconds) return;
  stay = 0;
  const Looks looks{piece};
  is_scenery = is_scenery || looks.print() > 0.5F || (piece.noise > kRestlessLevels && looks.doubt() > kSceneryDoubt);
}

void Target::see_inside(const Piece& piece, cv::Point2f place, const Spread& turned, float belief, float seconds) {
  move(place - centroid, seconds, belief * gain_of(seconds, kSharedVelocitySeconds));
  centroid = place;
  spread = turned;
  box = box_around(centroid, spread, kSharedDeviations);
  size = box.size();
  age += seconds;
  shared += seconds;
  unseen = 0;
  note_calm(piece, seconds);
  note_rest(seconds);
}

void Target::miss(float seconds) {
  box += velocity * seconds;
  centroid += velocity * seconds;
  velocity *= 1 - gain_of(seconds, kHiddenVelocitySeconds);
  age += seconds;
  unseen += seconds;
}

void Target::note_calm(const Piece& piece, float seconds) {
  calm = piece.stirred >= kStirredShare ? 0 : calm + seconds;
}

// The mask of a still object may flicker, and light may pass over it. Only both at once are motion.
void Target::note_rest(float seconds) {
  rest += seconds;
  if (length_of(centroid - resting_place) < std::max(kRestQuads, kRestSides * side())) return;
  if (calm < kCalmSeconds) rest = 0;
  resting_place = centroid;
}

}  // namespace rpca
