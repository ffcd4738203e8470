#pragma once

#include <optional>

#include "objects/appearance.hpp"
#include "objects/parting.hpp"
#include "objects/probation.hpp"
#include "objects/spread.hpp"
#include "video/homography.hpp"

namespace rpca {

/// One thing that the tracker follows. Places and lengths are in quads, and times in seconds.
struct Target {
  /// It is on probation.
  explicit Target(std::span<const Piece* const> pieces);

  [[nodiscard]] bool is_trusted() const { return !probation; }
  [[nodiscard]] float side() const { return std::sqrt(area); }
  /// Where its box would be after `seconds`.
  [[nodiscard]] cv::Rect2f expected(float seconds) const { return box + velocity * seconds; }
  /// Whether a piece that it has to itself is suddenly so large that it must hold something else too.
  [[nodiscard]] bool is_engulfed_by(const Piece& piece) const;

  /// The three things that a frame can show: pieces that are all its own, a place inside a larger blob, or nothing.
  void see(std::span<const Piece* const> pieces, const Appearance& first, const Conditions& now);
  void see_inside(const Piece& piece, cv::Point2f place, const Spread& turned, float belief, float seconds);
  void miss(float seconds);
  /// Takes its places and lengths to another model.
  void carry(const Homography& map);
  void grow_towards(const Spread& seen, float seconds);
  /// The same object, now known to be only these pieces.
  [[nodiscard]] Target narrowed_to(std::span<const Piece* const> pieces) const;

  std::int64_t id = 0;
  std::optional<Probation> probation;
  Blob last;  ///< what it had to itself when it last had anything
  cv::Rect2f box;
  cv::Point2f centroid;
  cv::Point2f origin;
  cv::Point2f velocity;
  float area = 0;       ///< as it usually is
  float full_area = 0;  ///< as it is now, or at least would be if the frame's edge cut nothing off
  cv::Size2f size;      ///< as it usually is
  Spread spread;
  Parting parting;
  Appearance appearance;
  Appearance::Colours colours;
  double age = 0;
  double rest = 0;
  float alone = 0;          ///< how long it has had pieces to itself, in all
  float unseen = 0;         ///< how long it has been out of sight
  float shared = 0;         ///< how long it has been inside a larger blob
  float superfluous = 0;    ///< how long others have accounted for all of that blob
  bool is_entering = true;  ///< it is still coming in over the edge, so that its size is unknown
  bool was_whole = true;    ///< its last view showed all of it, and nothing else
  bool is_scenery = false;
  float stay = 0;  ///< how long it has been near `abode`
  cv::Point2f abode;
  float calm = 0;  ///< how long its pixels have kept still
  cv::Point2f resting_place;

 private:
  void move(cv::Point2f step, float seconds, float gain);
  void check_stay(const Piece& piece, float seconds);
  void note_calm(const Piece& piece, float seconds);
  void note_rest(float seconds);
};

}  // namespace rpca
