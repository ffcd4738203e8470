#pragma once

#include <vector>

#include "image/regions.hpp"
#include "rpca/engine.hpp"
#include "video/layout.hpp"

namespace rpca {

/// The share of the frame that they cover together.
[[nodiscard]] double total_area(const std::vector<Object>& objects);

/// Turns the cells of a mask into objects in the frame's own pixels, leaving out what lies in a zone.
class ObjectFinder {
 public:
  explicit ObjectFinder(const Layout& layout) : layout_{layout} {}

  /// See Engine::ignore().
  void ignore(const Frame& zones);
  /// 255 where nothing is foreground; empty without zones.
  [[nodiscard]] const Frame& zones() const { return zones_; }

  /// `mask` without the cells that lie wholly in a zone. Valid until the next call.
  const BitMask& outside_zones(const BitMask& mask);
  /// Largest first.
  [[nodiscard]] std::vector<Object> find(const BitMask& mask, Shift shift);

 private:
  const Layout& layout_;
  Frame zones_;
  BitMask zone_cells_;
  BitMask mask_;
  Regions regions_;
};

}  // namespace rpca
