#include "engine/renderer.hpp"

#include <cstring>

#include "parallel/tasks.hpp"

namespace rpca {
namespace {

FrameView given_or(FrameView given, Frame& spare, const VideoFormat& format) {
  if (given) return given;
  if (!spare.view()) spare = Frame{format};
  return spare.view();
}

// The rows of a plane within the picture's rows first..end.
std::pair<int, int> plane_rows(const PlaneLayout& plane, int first, int end) {
  return {(first + plane.shift_y) >> plane.shift_y, (end + plane.shift_y) >> plane.shift_y};
}

}  // namespace

struct Renderer::Scratch {
  explicit Scratch(const Layout& layout)
      : background{scratch_row(layout.row_bytes())}, source{background}, spread{background}, distance{background} {}

  std::vector<std::uint8_t> background;
  std::vector<std::uint8_t> source;
  std::vector<std::uint8_t> spread;
  std::vector<std::uint8_t> distance;
};

Renderer::Renderer(const Geometry& geometry)
    : layout_{geometry.full},
      mask_layout_{layout_.format().mask_format(), layout_.cell()},
      zeros_(layout_.format().width) {
  const PixelFormat& pixel = *layout_.format().pixel;
  for (int plane = 0; plane < layout_.plane_count(); ++plane) {
    black_[plane] =
        layout_.solid_row(plane, pixel.model == ColourModel::kYuv ? layout_.centre() : std::array<int, 3>{});
    opaque_[plane] = layout_.solid_row(plane, {});
  }
  for (int c = 0; c < (pixel.model == ColourModel::kRgb ? 3 : 1); ++c) {
    brightness_.emplace_back(layout_.format().width,
                             [&](int x) { return pixel.components[c].offset + x * pixel.components[c].step; });
  }
}

void Renderer::begin(const Basis& basis, const Registration& view, const Light& light, const Outputs& outputs) {
  projector_.prepare(basis, light.lighting, outputs.background || outputs.residual ? kMaxPlanes : 1);
  // This keeps other threads busy while one cleans up the mask. Alone, it is quicker to draw a band at a time.
  background_is_drawn_ = outputs.background && !view.shift && layout_.cell() > 1 && has_spare_threads();
  if (background_is_drawn_) projector_.draw(outputs.background);
}

void Renderer::finish(ConstFrameView frame, const Observation& seen, const BitMask& mask, const Frame& zones,
                      const Outputs& outputs) {
  const bool needs_background = outputs.background || outputs.residual;
  const bool needs_mask = outputs.mask || outputs.foreground;
  if (!needs_background && !needs_mask) return;
  if (needs_mask) find_outline(mask);

  Outputs finished = outputs;
  if (needs_background) finished.background = given_or(outputs.background, background_, layout_.format());
  if (needs_mask) finished.mask = given_or(outputs.mask, mask_, mask_layout_.format());
  // A shaken frame's background and mask are drawn in the model's place, and then moved to the frame's.
  Outputs drawn = finished;
  if (seen.view.shift && needs_background) drawn.background = given_or({}, moved_background_, layout_.format());
  if (seen.view.shift && needs_mask) drawn.mask = given_or({}, moved_mask_, mask_layout_.format());

  const auto in_bands = [&](const auto& work) {
    const int band = layout_.cell() == 1 ? 16 : layout_.cell();
    const int height = layout_.format().height;
    for_each_band((height + band - 1) / band, 4 * band * layout_.row_bytes(), [&](int first, int end) {
      Scratch scratch{layout_};
      for (int y = first * band; y < end * band; y += band) work(y, std::min(y + band, height), scratch);
    });
  };
  in_bands([&](int first, int end, Scratch& scratch) {
    if (needs_background && !background_is_drawn_) draw_background(first, end, drawn.background);
    if (needs_mask) draw_mask(first, end, seen, drawn.background, drawn.mask, scratch);
    if (!seen.view.shift) compose(first, end, frame, zones, finished, scratch);
  });
  if (!seen.view.shift) return;
  if (needs_background) layout_.move(drawn.background, seen.view.shift, finished.background);
  if (needs_mask) mask_layout_.move(drawn.mask, seen.view.shift, finished.mask);
  in_bands([&](int first, int end, Scratch& scratch) { compose(first, end, frame, zones, finished, scratch); });
}

void Renderer::find_outline(const BitMask& mask) {
  reached_ = mask;
  if (layout_.cell() == 1) return;
  clear_ = mask;
  outline_ = reached_.dilate(1);
  outline_ -= BitMask{mask}.erode(1);
  clear_.invert();
}

// The grid decides what is an object. In the cells along its outline, pixels decide where exactly it ends.
// A cutoff is how far from the background a cell's pixels must be: 0 for always, 255 for never.
void Renderer::find_cutoffs(const Observation& seen, int y, std::uint8_t* cutoffs) const {
  constexpr int kLeastContrast = 16;
  const cv::Size cells = outline_.size();
  const ConstFrameView frame = seen.view.grid.view();
  const ConstFrameView background = seen.light.background.view();
  const auto contrast_at = [&](int column, int row) {
    column = std::clamp(column, 0, cells.width - 1);
    row = std::clamp(row, 0, cells.height - 1);
    return std::abs(frame.row(0, row)[column] - background.row(0, row)[column]);
  };
  clear_.get_row(y, cutoffs);
  outline_.for_each_run(y, true, [&](int first, int end) {
    for (int x = first; x < end; ++x) {
      const int own = contrast_at(x, y);
      const int most =
          std::max({own, contrast_at(x - 1, y), contrast_at(x + 1, y), contrast_at(x, y - 1), contrast_at(x, y + 1)});
      if (most >= kLeastContrast) cutoffs[x] = std::max((cutoffs[x] == 0 ? own : most) / 2, kLeastContrast * 3 / 4);
    }
  });
}

void Renderer::draw_background(int first, int end, FrameView background) const {
  for (int plane = 0; plane < layout_.plane_count(); ++plane) {
    const auto [from, to] = plane_rows(layout_.plane(plane), first, end);
    projector_.draw_rows(plane, from, to, background.row(plane, from), background.strides[plane]);
  }
}

void Renderer::draw_mask(int first, int end, const Observation& seen, ConstFrameView background, FrameView mask,
                         Scratch& scratch) const {
  const int width = layout_.format().width;
  const std::uint8_t* cutoffs = nullptr;
  if (const int row = first / layout_.cell(); layout_.cell() > 1 && reached_.any_in_row(row)) {
    find_cutoffs(seen, row, scratch.source.data());
    cutoffs = mask_layout_.plane(0).from_cells(scratch.source.data(), scratch.spread.data());
  }
  for (int y = first; y < end; ++y) {
    std::uint8_t* out = mask.row(0, y);
    if (layout_.cell() == 1) {
      reached_.get_row(y, scratch.source.data());
      std::memcpy(out, scratch.source.data(), width);
      continue;
    }
    std::memset(out, 0, width);
    if (cutoffs == nullptr) continue;
    if (!background) projector_.draw_rows(0, y, y + 1, scratch.background.data());
    layout_.kernels().distance(seen.view.full.row(0, y), background ? background.row(0, y) : scratch.background.data(),
                               layout_.levels().shift, layout_.plane(0).elements, scratch.distance.data());
    for (const Gather& component : brightness_) {
      kernels::video().mark_at_least(component(scratch.distance.data(), scratch.background.data()), cutoffs, width,
                                     out);
    }
  }
}

void Renderer::compose(int first, int end, ConstFrameView frame, const Frame& zones, const Outputs& outputs,
                       Scratch& scratch) const {
  const int width = layout_.format().width;
  for (int y = first; y < end && outputs.mask && zones.view(); ++y) {
    std::uint8_t* mask = outputs.mask.row(0, y);
    kernels::video().bytes.select(zones.view().row(0, y), zeros_.data(), mask, width, mask);
  }
  const kernels::ElementKernels& kernels = layout_.kernels();
  for (int index = 0; index < layout_.plane_count(); ++index) {
    const PlaneLayout& plane = layout_.plane(index);
    const auto [from, to] = plane_rows(plane, first, end);
    for (int y = from; y < to && outputs.residual; ++y) {
      kernels.residual(frame.row(index, y), outputs.background.row(index, y), opaque_[index].data(), layout_.peak(),
                       plane.elements, outputs.residual.row(index, y));
    }
    for (int y = from; y < to && outputs.foreground; ++y) {
      const std::uint8_t* mask = outputs.mask.row(0, y << plane.shift_y);
      if (std::memchr(mask, 255, width) == nullptr) {
        std::memcpy(outputs.foreground.row(index, y), black_[index].data(), black_[index].size());
        continue;
      }
      if (plane.from_pixels.moves()) {
        std::memcpy(scratch.source.data(), mask, width);
        mask = plane.from_pixels(scratch.source.data(), scratch.spread.data());
      }
      kernels.select(mask, frame.row(index, y), black_[index].data(), plane.elements, outputs.foreground.row(index, y));
    }
  }
}

}  // namespace rpca
