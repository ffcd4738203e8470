#pragma once

#include <array>
#include <vector>

#include "detect/observation.hpp"
#include "detect/outline.hpp"
#include "rpca/engine.hpp"
#include "video/warper.hpp"

namespace rpca {

/// Writes the outputs at full size, in the frame's own place.
class Renderer {
 public:
  /// For frames of `layout`, and a model that may be larger.
  Renderer(const Layout& layout, const Layout& model);

  /// Draws the outputs as they are with no object in view.
  void draw_scene(ConstFrameView frame, const Registration& view, const Projector& projector, const Outputs& outputs);
  /// About the bytes which that touches.
  [[nodiscard]] std::size_t cost_of(const Outputs& outputs) const;
  /// Draws them for a frame that has no place on the model, and so is its own background.
  void draw_unplaced(ConstFrameView frame, const Outputs& outputs);
  /// Adds the objects. `zones`, if not empty, is 255 at the frame's pixels that are never foreground.
  void draw_objects(ConstFrameView frame, const Observation& seen, const Frame& zones, const Outputs& outputs) const;

 private:
  void draw_background(const Registration& view, const Projector& projector, FrameView out);
  void draw_rest(ConstFrameView frame, ConstFrameView background, const Outputs& outputs);
  void draw_object_rows(ConstFrameView frame, const BitMask& outline, cv::Point corner, const Frame& zones,
                        const Outputs& outputs) const;

  const Layout& layout_;
  const Layout& model_;
  Outliner outliner_;
  Warper warper_;
  std::vector<std::uint8_t> clear_;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> black_;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> opaque_;
  Frame background_;
  Frame unmoved_background_;
};

}  // namespace rpca
