#pragma once

#include <array>
#include <vector>

#include "detect/observation.hpp"
#include "model/projector.hpp"
#include "rpca/engine.hpp"

namespace rpca {

/// Writes the outputs at full size, band by band, so that each row is still in the cache for the next step.
class Renderer {
 public:
  explicit Renderer(const Geometry& geometry);

  /// Does what needs no mask. `basis` must outlive the frame.
  void begin(const Basis& basis, const Registration& view, const Light& light, const Outputs& outputs);
  /// `zones`, if not empty, is 255 at the frame's pixels that are never foreground.
  void finish(ConstFrameView frame, const Observation& seen, const BitMask& mask, const Frame& zones,
              const Outputs& outputs);

 private:
  struct Scratch;

  void find_outline(const BitMask& mask);
  void find_cutoffs(const Observation& seen, int y, std::uint8_t* cutoffs) const;
  void draw_background(int first, int end, FrameView background) const;
  void draw_mask(int first, int end, const Observation& seen, ConstFrameView background, FrameView mask,
                 Scratch& scratch) const;
  void compose(int first, int end, ConstFrameView frame, const Frame& zones, const Outputs& outputs,
               Scratch& scratch) const;

  const Layout& layout_;
  Layout mask_layout_;
  Projector projector_;
  bool background_is_drawn_ = false;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> black_;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> opaque_;
  std::vector<Gather> brightness_;  // the components of plane 0 that refine the mask's edge
  std::vector<std::uint8_t> zeros_;
  BitMask clear_;
  BitMask reached_;  // the cells that may have foreground pixels
  BitMask outline_;
  Frame background_;
  Frame mask_;
  Frame moved_background_;
  Frame moved_mask_;
};

}  // namespace rpca
