#pragma once

#include <algorithm>
#include <vector>

#include "image/regions.hpp"
#include "kernels/detect.hpp"
#include "parallel/tasks.hpp"
#include "rpca/frame.hpp"

namespace rpca {

/// Objects are found in quads: squares of this many pixels a side, which is as fine as most video has its colour.
inline constexpr int kQuad = 2;

/// What the quads of a patch say for an object, each with its neighbours.
struct Evidence {
  BitMask faint;      ///< more than noise, as a rule
  BitMask changed;    ///< beyond the tolerance
  BitMask strong;     ///< far beyond it
  BitMask unshaded;   ///< changed to a colour or brightness that no shadow explains
  BitMask new_edges;  ///< changed, with a slope that no light explains
  BitMask core;       ///< not merely the faint fringe of a stronger change
};

/// The planes of Patch::scores.
enum Score : std::uint8_t { kChange, kUnshaded, kDistance };

/// A connected change that may be an object. Places and sizes are in quads.
struct Blob {
  cv::Rect box;
  int area = 0;
  bool proven = false;  ///< whether this frame alone shows it to be one
  bool solid = false;   ///< whether it is strong nearly all over, as leaves and waves seldom are
  cv::Point2f centroid{};
};

/// What the frames so far say of a blob.
struct Verdict {
  bool is_object = false;
  bool travels = false;  ///< it has gone somewhere, so it is neither noise nor leaves nor water
  bool moves = false;    ///< it has not stood still in the last second
};

/// A rectangle of the frame in which something stands out, and which is therefore looked at closely.
struct Patch {
  /// How many times brighter than its background a quad is.
  [[nodiscard]] float light_ratio(cv::Point quad) const {
    const auto light = [&](const FrameView& of) {
      return static_cast<float>(std::max(of.row(0, quad.y)[quad.x] - black, 0)) + kernels::kDark;
    };
    return light(frame) / light(background);
  }
  /// The cell of the grid that holds a quad.
  [[nodiscard]] cv::Point cell_of(cv::Point quad) const {
    return {(area.x + quad.x) >> cell_shift, (area.y + quad.y) >> cell_shift};
  }
  /// Calls visit(first, end) for the quads of row `y` that lie in each run of set cells.
  template <class Visit>
  void for_quads_of(const BitMask& cells, int y, const Visit& visit) const {
    cells.for_each_run(cell_of({0, y}).y, true, [&](int first, int end) {
      first = std::max((first << cell_shift) - area.x, 0);
      end = std::min((end << cell_shift) - area.x, area.width);
      if (first < end) visit(first, end);
    });
  }
  /// Sets the cells that hold a run of quads.
  void mark_cells(int y, int first, int end, BitMask& cells) const {
    const cv::Point left = cell_of({first, y});
    cells.fill(left.y, left.x, cell_of({end - 1, y}).x + 1, true);
  }

  cv::Rect area;       ///< in quads, in the model's place
  int cell_shift = 0;  ///< log2 of the quads along a cell
  int black = 0;
  /// Y, U and V of each quad. Rows may be read from one before their start to one past a multiple of 64.
  FrameView frame;
  FrameView background;
  FrameView scores;
  FrameView pixels;  ///< the background at full size, in the video's format
  Evidence evidence;
  BitMask mask;     ///< of all blobs, and after the verdicts of those that are objects
  Regions changes;  ///< of `evidence.changed`
  Regions blobs;    ///< of `mask` before the verdicts
  std::vector<Verdict> verdicts;
};

/// Calls work(patch) for each, in parallel where that pays.
template <class Patches, class Work>
void for_each_patch(Patches& patches, const Work& work) {
  constexpr std::size_t kBytesPerQuad = 32;
  std::size_t quads = 0;
  for (const Patch& patch : patches) quads += patch.area.area();
  for_each_band(std::ssize(patches), kBytesPerQuad * quads / (patches.size() + 1), [&](int first, int end) {
    for (int i = first; i < end; ++i) work(patches[i]);
  });
}

/// Copies the ends of a patch's row to just outside it, for the kernels that look at neighbours.
inline void repeat_ends(std::uint8_t* row, int width) {
  row[-1] = row[0];
  row[width] = row[width - 1];
}

}  // namespace rpca
