#include "model/projector.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/detect.hpp"
#include "video/cell_spreader.hpp"

namespace rpca {

void Projector::prepare(const Basis& basis, const Lighting& lighting, int planes) {
  basis_ = &basis;
  plane_count_ = std::min(planes, basis.layout().plane_count());
  coefficients_ = lighting.coefficients;
  const Layout& layout = basis.layout();
  const bool yuv = layout.format().pixel->model == ColourModel::kYuv;
  std::array<int, 3> bias = layout.centre();
  for (int c = 1; yuv && c < 3; ++c) bias[c] += cvRound(std::ldexp(lighting.tint[c - 1], layout.levels().shift));

  const int block_pixels = kernels::kBlock * layout.cell();
  std::vector<float> knots((layout.format().width + block_pixels - 1) / block_pixels + 2, 1.0F);
  for (int index = 0; index < plane_count_; ++index) {
    const PlaneLayout& shape = layout.plane(index);
    Plane& plane = planes_[index];
    const int length = block_pixels / shape.group_pixels() * shape.group_elements();
    plane.bias = layout.solid_row(index, bias);
    plane.margin = length / 2;
    plane.blocks_per_row = static_cast<float>(1 << shape.shift_y) / static_cast<float>(block_pixels);
    if (index == 2) {
      plane.gains = planes_[1].gains;  // the two planes of colour are alike
      continue;
    }
    const int room = static_cast<int>(length * knots.size() + kernels::kRowSlack);
    std::vector<std::int16_t> scale(room);
    for (int i = 0; i < shape.group_elements(); ++i) {
      const int component = shape.component(i);
      const float share = yuv && component > 0 ? lighting.saturation : 1;
      scale[i] = cv::saturate_cast<std::int16_t>(component < 0 ? 0 : share * kernels::kUnitGain);
    }
    for (int done = shape.group_elements(); done < room; done *= 2)
      std::copy_n(scale.begin(), std::min(done, room - done), scale.begin() + done);
    plane.gains.create(std::max(lighting.gain.rows, 1), room);
    for (int y = 0; y < plane.gains.rows; ++y) {
      if (!lighting.gain.empty()) std::copy_n(lighting.gain[y], lighting.gain.cols, knots.begin() + 1);
      knots.front() = knots[1];
      std::fill(knots.begin() + 1 + lighting.gain.cols, knots.end(), knots[lighting.gain.cols]);
      kernels::video().ramp(knots, length, scale.data(), plane.gains[y]);
    }
  }
}

kernels::ProjectRow Projector::recipe(int plane, int y) const {
  kernels::ProjectRow row{.rank = basis_->rank(),
                          .coefficients = coefficients_,
                          .bias = planes_[plane].bias.data(),
                          .peak = basis_->layout().peak()};
  aim(plane, y, row);
  return row;
}

inline void Projector::aim(int plane, int y, kernels::ProjectRow& row) const {
  const Plane& light = planes_[plane];
  const int last = light.gains.rows - 1;
  const float place =
      std::clamp((static_cast<float>(y) + 0.5F) * light.blocks_per_row - 0.5F, 0.0F, static_cast<float>(last));
  const int above = static_cast<int>(place);
  row.gain_above = light.gains[above] + light.margin;
  row.gain_below = light.gains[std::min(above + 1, last)] + light.margin;
  row.below_share = place - static_cast<float>(above);
  for (int k = 0; k < row.rank; ++k) row.basis[k] = basis_->row(k, plane, y);
}

void Projector::draw_rows(int plane, int first, int end, std::uint8_t* out, std::ptrdiff_t stride) const {
  const Layout& layout = basis_->layout();
  const auto project = layout.kernels().project;
  kernels::ProjectRow row = recipe(plane, first);
  for (int y = first; y < end; ++y) {
    if (y > first) aim(plane, y, row);
    project(row, layout.plane(plane).elements, out + (y - first) * stride);
  }
}

void Projector::draw(FrameView out) const {
  const Layout& layout = basis_->layout();
  for (int plane = 0; plane < plane_count_; ++plane) {
    for_each_band(layout.plane(plane).rows, 4 * layout.row_bytes(),
                  [&](int first, int end) { draw_rows(plane, first, end, out.row(plane, first), out.strides[plane]); });
  }
}

void Projector::draw_part(cv::Rect pixels, FrameView out) const {
  constexpr int kRowsAhead = 4;
  const Layout& layout = basis_->layout();
  const auto project = layout.kernels().project;
  for (int plane = 0; plane < plane_count_; ++plane) {
    const PlaneLayout& shape = layout.plane(plane);
    const int top = pixels.y >> shape.shift_y;
    const int left = shape.elements_in(pixels.x);
    const int count = shape.elements_in(pixels.width);
    for_each_band(pixels.height >> shape.shift_y, 4 * count * layout.element_bytes(), [&](int first, int end) {
      kernels::ProjectRow row = recipe(plane, top + first);
      row.first = left;
      for (int y = first; y < end; ++y) {
        for (int k = 0; k < row.rank && y + kRowsAhead < end; ++k) {
          const cv::Mat& image = basis_->image(k, plane);
          prefetch_row(image.ptr(top + y + kRowsAhead, left), count * image.elemSize());
        }
        aim(plane, top + y, row);
        project(row, count, out.row(plane, y));
      }
    });
  }
}

void Projector::draw_over(const BitMask& cells, FrameView frame) const {
  const Layout& layout = basis_->layout();
  for_rows_with_cells(layout, cells, [&](int plane, int y, const std::uint8_t* set) {
    thread_local std::vector<std::uint8_t> background;
    background.resize(layout.row_bytes());
    draw_rows(plane, y, y + 1, background.data());
    layout.kernels().select(set, background.data(), frame.row(plane, y), layout.plane(plane).elements,
                            frame.row(plane, y));
  });
}

}  // namespace rpca
