#pragma once

#include <vector>

#include "detect/patch.hpp"
#include "rpca/engine.hpp"
#include "video/layout.hpp"

namespace rpca {

/// The share of the frame that they cover together.
[[nodiscard]] double total_area(const std::vector<Object>& objects);

/// Turns the masks of patches into objects in the frame's own pixels, leaving out what lies in a zone.
class ObjectFinder {
 public:
  explicit ObjectFinder(const Layout& layout) : layout_{layout} {}

  /// See Engine::ignore().
  void ignore(const Frame& zones);
  /// 255 where nothing is foreground; empty without zones.
  [[nodiscard]] const Frame& zones() const { return zones_; }

  /// Largest first.
  [[nodiscard]] std::vector<Object> find(std::span<const Patch> patches, Shift shift);

 private:
  [[nodiscard]] BitMask outside_zones(const Patch& patch, cv::Point shift) const;

  const Layout& layout_;
  Frame zones_;
  BitMask zone_quads_;  // those that lie wholly in a zone
  Regions regions_;
};

}  // namespace rpca
