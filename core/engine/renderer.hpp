#pragma once

#include <array>
#include <vector>

#include "detect/observation.hpp"
#include "detect/outline.hpp"
#include "rpca/engine.hpp"

namespace rpca {

/// Writes the outputs at full size, in the frame's own place.
class Renderer {
 public:
  explicit Renderer(const Layout& layout);

  /// Draws the outputs as they are with no object in view.
  void draw_scene(ConstFrameView frame, Shift shift, const Projector& projector, const Outputs& outputs);
  /// Adds the objects. `zones`, if not empty, is 255 at the frame's pixels that are never foreground.
  void draw_objects(ConstFrameView frame, const Observation& seen, const Frame& zones, const Outputs& outputs) const;

 private:
  void draw_object_rows(ConstFrameView frame, const BitMask& outline, cv::Point corner, const Frame& zones,
                        const Outputs& outputs) const;

  const Layout& layout_;
  Outliner outliner_;
  std::vector<std::uint8_t> clear_;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> black_;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> opaque_;
  Frame background_;
  Frame unmoved_background_;
};

}  // namespace rpca
