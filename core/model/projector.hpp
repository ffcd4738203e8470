#pragma once

#include <array>
#include <vector>

#include "model/basis.hpp"

namespace rpca {

/// Draws the background of a basis under some lighting.
class Projector {
 public:
  /// For the first `planes` planes. `basis` must outlive the drawing.
  void prepare(const Basis& basis, const Lighting& lighting, int planes = kMaxPlanes);

  [[nodiscard]] kernels::ProjectRow recipe(int plane, int y) const;
  /// Row `first` goes to `out`.
  void draw_rows(int plane, int first, int end, std::uint8_t* out, std::ptrdiff_t stride = 0) const;
  void draw(FrameView out) const;
  /// Draws a rectangle of `pixels` with even corners at the start of `out`.
  void draw_part(cv::Rect pixels, FrameView out) const;
  /// Draws only over the set `cells`.
  void draw_over(const BitMask& cells, FrameView frame) const;

 private:
  struct Plane {
    cv::Mat1s gains;  ///< a row for each row of blocks, starting half a block left of the picture
    int margin = 0;
    float blocks_per_row = 0;
    std::vector<std::uint8_t> bias;
  };

  void aim(int plane, int y, kernels::ProjectRow& row) const;

  const Basis* basis_ = nullptr;
  int plane_count_ = 0;
  Coefficients coefficients_{};
  std::array<Plane, kMaxPlanes> planes_;
};

}  // namespace rpca
