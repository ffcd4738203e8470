#include "objects/object_finder.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"

namespace rpca {

double total_area(const std::vector<Object>& objects) {
  double area = 0;
  for (const Object& object : objects) area += object.area;
  return area;
}

void ObjectFinder::ignore(const Frame& zones) {
  zones_ = {};
  if (!zones.view()) return;
  zones_ = Frame{layout_.format().mask_format()};
  cv::Mat1b pixels = plane_of(zones_);
  cv::resize(plane_of(zones) > 127, pixels, pixels.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  cv::Mat1b means;
  shrink(pixels, layout_.cell(), means);
  cv::Mat1b cells = padded_plane(means.size());
  means.copyTo(cells);
  zone_cells_ = BitMask{cells.size()};
  for (int y = 0; y < cells.rows; ++y) zone_cells_.set_row(y, cells[y], 255);
}

const BitMask& ObjectFinder::outside_zones(const BitMask& mask) {
  if (!zones_.view()) return mask;
  mask_ = mask;
  return mask_ -= zone_cells_;
}

std::vector<Object> ObjectFinder::find(const BitMask& mask, Shift shift) {
  const cv::Rect picture{{}, size_of(layout_.format())};
  std::vector<Object> objects;
  regions_.find(mask);
  for (const Regions::Region& region : regions_.regions()) {
    const cv::Rect box = picture & cv::Rect{region.box.tl() * layout_.cell() + cv::Point{shift.x, shift.y},
                                            region.box.size() * layout_.cell()};
    if (box.empty()) continue;
    objects.push_back({box.x, box.y, box.width, box.height, static_cast<double>(region.area) / mask.size().area()});
  }
  std::ranges::stable_sort(objects, std::greater{}, &Object::area);
  return objects;
}

}  // namespace rpca
