#include "objects/object_finder.hpp"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"

namespace rpca {
namespace {

void read_history(const CellHistory& history, const Frame& grid, Piece& piece) {
  constexpr int kQuadsPerCell = 16;
  constexpr int kFewestCells = 4;
  constexpr int kMostCells = 16;
  float cells = 0;
  float noise = 0;
  float stirred = 0;
  piece.sample(std::clamp(piece.blob.area / kQuadsPerCell, kFewestCells, kMostCells), [&](cv::Point quad) {
    const cv::Point cell = piece.patch->cell_of(quad);
    ++cells;
    noise += history.noise().luma(cell);
    stirred += history.has_stirred(cell, grid) ? 1 : 0;
  });
  piece.noise = noise / cells / kernels::kNoiseScale;
  piece.stirred = stirred / cells;
}

}  // namespace

double total_area(const std::vector<Object>& objects) {
  double area = 0;
  for (const Object& object : objects) area += object.area;
  return area;
}

Object in_pixels(cv::Rect2f box, float quads, const Homography& to_frame, cv::Size frame) {
  const cv::Rect2d unmoved{box.tl() * kQuad, box.br() * kQuad};
  const cv::Rect2d moved = to_frame.bounds_of(unmoved);
  const cv::Rect pixels = cv::Rect{cv::Point{moved.tl()}, cv::Point{moved.br()}} & cv::Rect{{}, frame};
  const double side = kQuad * to_frame.zoom_at(unmoved.tl());
  return {pixels.x, pixels.y, pixels.width, pixels.height, side * side * quads / frame.area()};
}

void ObjectFinder::ignore(const Frame& zones) {
  zones_ = {};
  zone_quads_ = {};
  if (!zones.view()) return;
  zones_ = Frame{layout_.format().mask_format()};
  cv::Mat1b pixels = plane_of(zones_);
  cv::resize(plane_of(zones) > 127, pixels, pixels.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  cv::Mat1b means;
  shrink(pixels, kQuad, means);
  cv::Mat1b cells = padded_plane(means.size());
  means.copyTo(cells);
  zone_quads_ = BitMask{cells.size()};
  for (int y = 0; y < cells.rows; ++y) zone_quads_.set_row(y, cells[y], 255);
}

BitMask ObjectFinder::outside_zones(const Patch& patch, cv::Point shift) const {
  const cv::Point corner = patch.area.tl() + shift;
  BitMask mask = patch.mask;
  for (int y = std::max(-corner.y, 0); y < std::min(patch.area.height, zone_quads_.size().height - corner.y); ++y) {
    zone_quads_.for_each_run(corner.y + y, true, [&](int first, int end) {
      first = std::max(first - corner.x, 0);
      end = std::min(end - corner.x, patch.area.width);
      if (first < end) mask.fill(y, first, end, false);
    });
  }
  return mask;
}

// Without verdicts, every region is a piece.
void ObjectFinder::add_pieces(const Patch& patch, const Regions& regions, std::span<const Verdict> verdicts) {
  std::vector<std::size_t> places(regions.regions().size() + 1);
  for (const Regions::Run& run : regions.runs()) ++places[run.region + 1];
  places[0] = runs_.size();
  std::partial_sum(places.begin(), places.end(), places.begin());
  runs_.resize(places.back());
  const std::vector<cv::Point2d> centroids = regions.centroids();
  for (std::size_t i = 0; i < centroids.size(); ++i) {
    if (!verdicts.empty() && !verdicts[i].is_object) continue;
    const Regions::Region& region = regions.regions()[i];
    pieces_.push_back({.blob = {.box = region.box + patch.area.tl(),
                                .area = region.area,
                                .proven = true,
                                .centroid = centroids[i] + cv::Point2d{patch.area.tl()}},
                       .patch = &patch,
                       .runs = {}});
    extents_.emplace_back(places[i], places[i + 1] - places[i]);
  }
  for (const Regions::Run& run : regions.runs()) runs_[places[run.region]++] = run;
}

std::span<const Piece> ObjectFinder::find(const Observation& seen, const CellHistory& history, bool frozen) {
  pieces_.clear();
  runs_.clear();
  extents_.clear();
  for (const Patch& patch : seen.found.patches) {
    // A warped frame has its zones among the cells that it does not show.
    if (zones_.view() && !seen.view.pose) {
      regions_.find(outside_zones(patch, cv::Point{seen.view.shift.x, seen.view.shift.y} / kQuad));
      add_pieces(patch, regions_, {});
    } else {
      add_pieces(patch, patch.blobs, patch.verdicts);
    }
  }
  for (auto extent = extents_.begin(); Piece & piece : pieces_) {
    piece.runs = std::span{runs_}.subspan(extent->first, extent->second);
    ++extent;
    read_history(history, seen.view.grid, piece);
    if (frozen) piece.stirred = 1;
  }
  return pieces_;
}

std::vector<Object> ObjectFinder::objects(const Homography& to_frame) const {
  std::vector<Object> objects;
  for (const Piece& piece : pieces_) {
    const Object object =
        in_pixels(piece.blob.box, static_cast<float>(piece.blob.area), to_frame, size_of(layout_.format()));
    if (object.width > 0) objects.push_back(object);
  }
  std::ranges::stable_sort(objects, std::greater{}, &Object::area);
  return objects;
}

}  // namespace rpca
