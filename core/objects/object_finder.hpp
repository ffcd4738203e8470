#pragma once

#include <vector>

#include "learn/cell_history.hpp"
#include "objects/piece.hpp"
#include "rpca/engine.hpp"
#include "video/layout.hpp"

namespace rpca {

/// The share of the frame that they cover together.
[[nodiscard]] double total_area(const std::vector<Object>& objects);

/// A box and an area in quads in the model's place, as pixels of the frame.
[[nodiscard]] Object in_pixels(cv::Rect2f box, float quads, const Homography& to_frame, cv::Size frame);

/// Cuts the masks of patches into pieces, leaving out what lies in a zone.
class ObjectFinder {
 public:
  explicit ObjectFinder(const Layout& layout) : layout_{layout} {}

  /// See Engine::ignore().
  void ignore(const Frame& zones);
  /// 255 where nothing is foreground; empty without zones.
  [[nodiscard]] const Frame& zones() const { return zones_; }
  /// The quads that lie wholly in them.
  [[nodiscard]] const BitMask& zone_quads() const { return zone_quads_; }

  /// Valid until the next call. `history` is not current while the model is `frozen`.
  std::span<const Piece> find(const Observation& seen, const CellHistory& history, bool frozen);
  /// Those pieces in the frame's own pixels, largest first.
  [[nodiscard]] std::vector<Object> objects(const Homography& to_frame) const;

 private:
  [[nodiscard]] BitMask outside_zones(const Patch& patch, cv::Point shift) const;
  void add_pieces(const Patch& patch, const Regions& regions, std::span<const Verdict> verdicts);

  const Layout& layout_;
  Frame zones_;
  BitMask zone_quads_;
  Regions regions_;
  std::vector<Regions::Run> runs_;                            // piece by piece
  std::vector<std::pair<std::size_t, std::size_t>> extents_;  // where the runs of each start, and their number
  std::vector<Piece> pieces_;
};

}  // namespace rpca
