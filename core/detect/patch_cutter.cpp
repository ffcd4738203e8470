#include "detect/patch_cutter.hpp"

#include <algorithm>
#include <cstring>
#include <opencv2/core/utility.hpp>

#include "image/grid.hpp"

namespace rpca {
namespace {

constexpr int kMarginPixels = 12;
constexpr std::size_t kLine = 64;

std::size_t whole_lines(std::size_t bytes) { return (bytes + kLine - 1) / kLine * kLine; }

// Hands out the planes of all patches from one block. Without a block it only counts.
class Arena {
 public:
  explicit Arena(std::uint8_t* start) : start_{start} {}

  void give(FrameView& view, int plane, int rows, std::size_t row_bytes) {
    const std::size_t stride = whole_lines(row_bytes) + kLine;
    view.planes[plane] = start_ == nullptr ? nullptr : start_ + used_;
    view.strides[plane] = static_cast<std::ptrdiff_t>(stride);
    used_ += rows * stride + kernels::kRowSlack;
  }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::uint8_t* start_;
  std::size_t used_ = kLine;
};

std::size_t lay_out(std::vector<Patch>& patches, const Layout& layout, std::uint8_t* memory) {
  Arena arena{memory};
  for (Patch& patch : patches) {
    const cv::Size size = patch.area.size();
    for (FrameView* view : {&patch.frame, &patch.background, &patch.scores}) {
      for (int plane = 0; plane < kMaxPlanes; ++plane) arena.give(*view, plane, size.height, size.width);
    }
    for (int index = 0; index < layout.plane_count(); ++index) {
      const PlaneLayout& plane = layout.plane(index);
      arena.give(patch.pixels, index, kQuad * size.height >> plane.shift_y,
                 plane.elements_in(kQuad * size.width) * layout.element_bytes());
    }
  }
  return arena.used();
}

// What the frame does not show has not changed.
void hide_unseen(Patch& patch, int y, const BitMask& unseen) {
  patch.for_quads_of(unseen, y, [&](int first, int end) {
    for (int c = 0; c < kMaxPlanes; ++c) {
      std::copy(patch.background.row(c, y) + first, patch.background.row(c, y) + end, patch.frame.row(c, y) + first);
    }
  });
}

}  // namespace

PatchCutter::PatchCutter(const Geometry& geometry)
    : layout_{geometry.full}, black_{black_of(geometry.grid.format())}, reducer_{layout_, kQuad} {}

// Boxes around regions may overlap, so they are filled in and found again until each region is a box.
std::vector<cv::Rect> PatchCutter::find_areas(const BitMask& awake) {
  BitMask cells = awake;
  cells.dilate(kMarginPixels / layout_.cell());
  for (bool boxes = false; !boxes;) {
    regions_.find(cells);
    boxes = true;
    for (const Regions::Region& region : regions_.regions()) {
      if (region.area == region.box.area()) continue;
      cells.fill(region.box, true);
      boxes = false;
    }
  }
  const int quads = layout_.cell() / kQuad;
  const cv::Rect whole{{}, size_of(layout_.format()) / kQuad};
  std::vector<cv::Rect> areas;
  for (const Regions::Region& region : regions_.regions()) {
    const cv::Rect area = whole & cv::Rect{region.box.tl() * quads, region.box.size() * quads};
    if (!area.empty()) areas.push_back(area);
  }
  return areas;
}

void PatchCutter::plan(const BitMask& awake, std::vector<Patch>& patches) {
  patches.clear();
  if (!awake.any()) return;
  for (const cv::Rect& area : find_areas(awake)) {
    Patch& patch = patches.emplace_back();
    patch.area = area;
    patch.cell_shift = layout_.cell() > kQuad ? 1 : 0;
    patch.black = black_;
  }
  memory_.resize(std::max(memory_.size(), lay_out(patches, layout_, nullptr) + kLine));
  lay_out(patches, layout_, cv::alignPtr(memory_.data(), kLine));
}

void PatchCutter::fill(Patch& patch, const Registration& view, const Light& light) const {
  const cv::Size size = patch.area.size();
  const cv::Rect pixels{patch.area.tl() * kQuad, size * kQuad};
  light.projector.draw_part(pixels, patch.pixels);
  reducer_.reduce_part(patch.pixels, size, patch.background);
  reducer_.reduce_part(layout_.part(view.full, pixels.tl()), size, patch.frame);

  const bool grey = layout_.format().pixel->model == ColourModel::kGrey;
  for (int y = 0; y < size.height; ++y) {
    for (int c = 0; c < kMaxPlanes; ++c) {
      if (grey && c > 0) {
        std::memset(patch.frame.row(c, y), 128, size.width);
        std::memset(patch.background.row(c, y), 128, size.width);
      }
    }
    if (view.is_moved()) hide_unseen(patch, y, view.unseen);
    repeat_ends(patch.frame.row(0, y), size.width);
    repeat_ends(patch.background.row(0, y), size.width);
  }
}

}  // namespace rpca
