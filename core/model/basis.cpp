#include "model/basis.hpp"

#include <algorithm>
#include <cmath>

#include "model/projector.hpp"
#include "video/cell_spreader.hpp"

namespace rpca {
namespace {

template <class Element, class Value>
void adopt_row(const kernels::ProjectRow& recipe, const Element* frame, cv::Range elements,
               const std::array<Value*, kMaxRank>& basis) {
  constexpr float kScale = sizeof(Element) == 1 ? kernels::kByteBasisScale : 1;
  constexpr float kLeastGain = 0.1F;
  const auto* bias = static_cast<const Element*>(recipe.bias);
  for (int i = elements.start; i < elements.end; ++i) {
    const float above = recipe.gain_above[i];
    const float gain = (above + recipe.below_share * (recipe.gain_below[i] - above)) / kernels::kUnitGain;
    float value = kScale * static_cast<float>(frame[i] - bias[i]) / std::max(gain * recipe.coefficients[0], kLeastGain);
    // Unlike cv::saturate_cast, this vectorises.
    if constexpr (std::is_integral_v<Value>) {
      value = std::min<float>(std::max<float>(value + std::copysign(0.5F, value), INT16_MIN), INT16_MAX);
    }
    basis[0][i] = static_cast<Value>(value);
  }
  // How other light falls on the new content is not known yet.
  for (int k = 1; k < recipe.rank; ++k) std::fill(basis[k] + elements.start, basis[k] + elements.end, 0);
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
  for_elements_of_cells(*layout_, cells, [&](int plane, int y, int first, int count) {
    const auto adopt_as = [&]<class Element, class Value>() {
      std::array<Value*, kMaxRank> rows{};
      for (int k = 0; k < rank_; ++k) rows[k] = images_[k][plane].ptr<Value>(y);
      adopt_row(projector.recipe(plane, y), reinterpret_cast<const Element*>(frame.row(plane, y)),
                {first, first + count}, rows);
    };
    if (layout_->element_bytes() == 1) {
      adopt_as.operator()<std::uint8_t, std::int16_t>();
    } else {
      adopt_as.operator()<std::uint16_t, float>();
    }
  });
}

}  // namespace rpca
