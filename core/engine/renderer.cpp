#include "engine/renderer.hpp"

#include <cstring>

#include "image/grid.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

FrameView given_or(FrameView given, Frame& spare, const VideoFormat& format) {
  if (given) return given;
  if (!spare.view()) spare = Frame{format};
  return spare.view();
}

void fill_plane(FrameView out, int plane, int rows, const std::vector<std::uint8_t>& row) {
  // One long memset need not read what it overwrites, and takes half the time.
  const bool at_once = out.strides[plane] == std::ssize(row) && std::ranges::count(row, row[0]) == std::ssize(row);
  for_each_band(rows, row.size(), [&](int first, int end) {
    if (at_once) std::memset(out.row(plane, first), row[0], (end - first) * row.size());
    for (int y = first; y < end && !at_once; ++y) std::ranges::copy(row, out.row(plane, y));
  });
}

}  // namespace

Renderer::Renderer(const Layout& layout, const Layout& model)
    : layout_{layout}, model_{model}, outliner_{model}, clear_(layout.format().width) {
  const PixelFormat& pixel = *layout.format().pixel;
  for (int plane = 0; plane < layout.plane_count(); ++plane) {
    black_[plane] = layout.solid_row(plane, pixel.model == ColourModel::kYuv ? layout.centre() : std::array<int, 3>{});
    opaque_[plane] = layout.solid_row(plane, {});
  }
}

void Renderer::draw_scene(ConstFrameView frame, const Registration& view, const Projector& projector,
                          const Outputs& outputs) {
  FrameView background;
  if (outputs.background || outputs.residual) {
    background = given_or(outputs.background, background_, layout_.format());
    draw_background(view, projector, background);
  }
  draw_rest(frame, background, outputs);
}

std::size_t Renderer::cost_of(const Outputs& outputs) const {
  const std::size_t frames = (outputs.background || outputs.residual ? 3 : 0) + (outputs.foreground ? 1 : 0);
  return frames * layout_.format().frame_bytes() + (outputs.mask ? size_of(layout_.format()).area() : 0);
}

void Renderer::draw_unplaced(ConstFrameView frame, const Outputs& outputs) {
  if (outputs.background) copy_frame(layout_.format(), frame, outputs.background);
  draw_rest(frame, frame, outputs);
}

void Renderer::draw_background(const Registration& view, const Projector& projector, FrameView out) {
  projector.draw(view.is_moved() ? given_or({}, unmoved_background_, model_.format()) : out);
  if (view.pose) {
    warper_.warp(model_.format(), unmoved_background_.view(), *view.pose, {{}, size_of(layout_.format())}, out,
                 Interpolation::kCubic);
  } else if (view.shift) {
    layout_.move(unmoved_background_.view(), view.shift, out);
  }
}

void Renderer::draw_rest(ConstFrameView frame, ConstFrameView background, const Outputs& outputs) {
  const VideoFormat& format = layout_.format();
  if (outputs.mask) fill_plane(outputs.mask, 0, format.height, clear_);
  for (int index = 0; index < layout_.plane_count(); ++index) {
    const PlaneLayout& plane = layout_.plane(index);
    if (outputs.foreground) fill_plane(outputs.foreground, index, plane.rows, black_[index]);
    if (!outputs.residual) continue;
    for_each_band(plane.rows, 3 * opaque_[index].size(), [&](int first, int end) {
      for (int y = first; y < end; ++y) {
        layout_.kernels().residual(frame.row(index, y), background.row(index, y), opaque_[index].data(), layout_.peak(),
                                   plane.elements, outputs.residual.row(index, y));
      }
    });
  }
}

void Renderer::draw_objects(ConstFrameView frame, const Observation& seen, const Frame& zones,
                            const Outputs& outputs) const {
  if (!outputs.mask && !outputs.foreground) return;
  for_each_patch(seen.found.patches, [&](const Patch& patch) {
    if (!patch.mask.any()) return;
    const BitMask outline = outliner_.trace(patch, seen.view.full);
    const cv::Point corner = patch.area.tl() * kQuad;
    if (!seen.view.pose) {
      draw_object_rows(frame, outline, corner + cv::Point{seen.view.shift.x, seen.view.shift.y}, zones, outputs);
      return;
    }
    const cv::Rect area = cv::Rect{seen.view.to_frame().bounds_of(cv::Rect{corner, outline.size()})} &
                          cv::Rect{{}, size_of(layout_.format())};
    if (area.empty()) return;
    const Homography to_outline = Homography::shift(-corner) * *seen.view.pose * Homography::shift(area.tl());
    draw_object_rows(frame, warp_mask(outline, to_outline, area.size()), area.tl(), zones, outputs);
  });
}

void Renderer::draw_object_rows(ConstFrameView frame, const BitMask& outline, cv::Point corner, const Frame& zones,
                                const Outputs& outputs) const {
  const cv::Rect area = cv::Rect{corner, outline.size()} & cv::Rect{{}, size_of(layout_.format())};
  const int bytes = layout_.element_bytes();
  const int filler = layout_.format().pixel->filler;
  const auto draw_run = [&](int y, int first, int end) {
    if (outputs.mask) std::memset(outputs.mask.row(0, y) + first, 255, end - first);
    for (int index = 0; outputs.foreground && index < layout_.plane_count(); ++index) {
      const PlaneLayout& plane = layout_.plane(index);
      if ((y & ((1 << plane.shift_y) - 1)) != 0) continue;
      const std::uint8_t* from = frame.row(index, y >> plane.shift_y);
      std::uint8_t* to = outputs.foreground.row(index, y >> plane.shift_y);
      plane.for_elements_of(first, end, [&](int element, int count) {
        std::memcpy(to + element * bytes, from + element * bytes, count * bytes);
      });
      for (int x = first; filler >= 0 && x < end; ++x) to[4 * x + filler] = 255;
    }
  };
  for (int y = area.y; y < area.br().y; ++y) {
    outline.for_each_run(y - corner.y, true, [&](int first, int end) {
      first = std::max(first + corner.x, area.x);
      end = std::min(end + corner.x, area.br().x);
      const std::uint8_t* ignored = zones.view() ? zones.view().row(0, y) : nullptr;
      while (first < end) {
        const int stop = ignored == nullptr ? end : std::find(ignored + first, ignored + end, 255) - ignored;
        if (stop > first) draw_run(y, first, stop);
        first = ignored == nullptr ? end : std::find(ignored + stop, ignored + end, 0) - ignored;
      }
    });
  }
}

}  // namespace rpca
