#include "stream/basis.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "stream/parallel.hpp"

namespace rpca {
namespace {

// Turns the row of cells that a plane's row lies in into a byte for each of its elements.
class CellSpreader {
 public:
  CellSpreader(const Layout& layout, int plane)
      : plane_{layout.plane(plane)},
        cell_{layout.cell()},
        cells_{scratch_row(layout.format().width)},
        elements_{scratch_row(plane_.elements)} {}

  [[nodiscard]] int cell_row(int y) const { return (y << plane_.shift_y) / cell_; }

  const std::uint8_t* operator()(const BitMask& cells, int y) {
    cells.get_row(cell_row(y), cells_.data());
    return plane_.from_cells(cells_.data(), elements_.data());
  }

 private:
  const PlaneLayout& plane_;
  int cell_;
  std::vector<std::uint8_t> cells_;
  std::vector<std::uint8_t> elements_;
};

// Calls work(plane, y, set) for each row that meets a set cell; `set` has a byte for each element.
template <class Work>
void for_rows_with_cells(const Layout& layout, const BitMask& cells, const Work& work) {
  for (int plane = 0; plane < layout.plane_count(); ++plane) {
    for_each_band(layout.plane(plane).rows, layout.row_bytes(), [&](int first, int end) {
      CellSpreader spread{layout, plane};
      for (int y = first; y < end; ++y) {
        if (cells.any_in_row(spread.cell_row(y))) work(plane, y, spread(cells, y));
      }
    });
  }
}

template <class Element, class Value>
void adopt_row(const kernels::ProjectRow& recipe, const Element* frame, std::span<const std::uint8_t> set,
               const std::array<Value*, kMaxRank>& basis) {
  constexpr float kScale = sizeof(Element) == 1 ? kernels::kByteBasisScale : 1;
  constexpr float kLeastGain = 0.1F;
  for (std::size_t i = 0; i < set.size(); ++i) {
    if (set[i] == 0) continue;
    const float gain =
        std::lerp<float>(recipe.gain_above[i], recipe.gain_below[i], recipe.below_share) / kernels::kUnitGain;
    const auto above_bias = static_cast<float>(frame[i] - static_cast<const Element*>(recipe.bias)[i]);
    basis[0][i] = cv::saturate_cast<Value>(kScale * above_bias / std::max(gain * recipe.coefficients[0], kLeastGain));
    // How other light falls on the new content is not known yet.
    for (int k = 1; k < recipe.rank; ++k) basis[k][i] = 0;
  }
}

}  // namespace

Basis::Basis(const Layout& layout, int rank) : layout_{&layout}, rank_{rank} {
  for (int k = 0; k < rank; ++k) {
    for (int index = 0; index < layout.plane_count(); ++index) {
      const PlaneLayout& plane = layout.plane(index);
      images_[k][index].create(plane.rows, plane.elements, layout.element_bytes() == 1 ? CV_16S : CV_32F);
    }
  }
}

Basis::Basis(const Layout& layout, ConstFrameView picture) : Basis{layout, 1} {
  constexpr Coefficients kOne{1, 0, 0};
  constexpr float kNoOutliers = 1e6;
  lift(nullptr, {&picture, 1}, {}, {.samples = {}, .hidden = {}, .factors = {&kOne, 1}, .cutoff = kNoOutliers}, {});
}

Basis::Basis(const Basis& last, std::span<const ConstFrameView> samples, const Factors& factors, Robustness robustness,
             const std::stop_token& stop)
    : Basis{last.layout(), factors.rank} {
  constexpr float kRidge = 0.005F;
  lift(&last, samples, robustness.hidden,
       {.samples = {},
        .hidden = {},
        .factors = factors.of_sample,
        .start = factors.from_last,
        .cutoff = std::ldexp(robustness.cutoff, layout_->levels().shift),
        .least_weight = robustness.least_weight,
        .ridge = kRidge},
       stop);
}

void Basis::lift(const Basis* last, std::span<const ConstFrameView> samples, std::span<const BitMask> hidden,
                 kernels::LiftRow fit, const std::stop_token& stop) {
  fit.rank = rank_;
  fit.last_rank = last != nullptr ? last->rank_ : 0;
  for (int index = 0; index < layout_->plane_count(); ++index) {
    const PlaneLayout& plane = layout_->plane(index);
    const std::vector<std::uint8_t> centre = layout_->solid_row(index, layout_->centre());
    fit.centre = centre.data();
    for_each_band(plane.rows, centre.size() * samples.size(), [&](int first, int end) {
      std::vector<const void*> rows(samples.size());
      std::vector<CellSpreader> spreaders(hidden.size(), {*layout_, index});
      std::vector<const std::uint8_t*> masks(hidden.size());
      kernels::LiftRow row = fit;
      row.hidden = masks;
      row.samples = rows;
      for (int y = first; y < end && !stop.stop_requested(); ++y) {
        std::ranges::transform(samples, rows.begin(), [&](ConstFrameView sample) { return sample.row(index, y); });
        for (std::size_t j = 0; j < masks.size(); ++j) masks[j] = spreaders[j](hidden[j], y);
        for (int k = 0; k < row.last_rank; ++k) row.last_basis[k] = last->row(k, index, y);
        for (int k = 0; k < rank_; ++k) row.basis[k] = images_[k][index].ptr(y);
        layout_->kernels().lift(row, plane.elements);
      }
    });
  }
}

void Basis::adopt(ConstFrameView frame, const Lighting& lighting, const BitMask& cells) {
  Projector projector;
  projector.prepare(*this, lighting);
  for_rows_with_cells(*layout_, cells, [&](int plane, int y, const std::uint8_t* set) {
    const auto adopt_as = [&]<class Element, class Value>() {
      std::array<Value*, kMaxRank> rows{};
      for (int k = 0; k < rank_; ++k) rows[k] = images_[k][plane].ptr<Value>(y);
      adopt_row(projector.recipe(plane, y), reinterpret_cast<const Element*>(frame.row(plane, y)),
                {set, static_cast<std::size_t>(layout_->plane(plane).elements)}, rows);
    };
    if (layout_->element_bytes() == 1) {
      adopt_as.operator()<std::uint8_t, std::int16_t>();
    } else {
      adopt_as.operator()<std::uint16_t, float>();
    }
  });
}

void Projector::prepare(const Basis& basis, const Lighting& lighting, int planes) {
  basis_ = &basis;
  plane_count_ = std::min(planes, basis.layout().plane_count());
  coefficients_ = lighting.coefficients;
  const Layout& layout = basis.layout();
  const bool yuv = layout.format().pixel->model == ColourModel::kYuv;
  std::array<int, 3> bias = layout.centre();
  for (int c = 1; yuv && c < 3; ++c) bias[c] += cvRound(std::ldexp(lighting.tint[c - 1], layout.levels().shift));

  const int block_pixels = layout.block() * layout.cell();
  std::vector<float> knots((layout.format().width + block_pixels - 1) / block_pixels + 2, 1.0F);
  for (int index = 0; index < plane_count_; ++index) {
    const PlaneLayout& shape = layout.plane(index);
    Plane& plane = planes_[index];
    const int length = block_pixels / shape.group_pixels * shape.group_elements();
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
      knots.back() = knots[knots.size() - 2];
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
