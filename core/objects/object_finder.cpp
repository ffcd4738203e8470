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

std::vector<Object> ObjectFinder::find(std::span<const Patch> patches, Shift shift) {
  const cv::Rect picture{{}, size_of(layout_.format())};
  const cv::Point moved{shift.x, shift.y};
  std::vector<Object> objects;
  for (const Patch& patch : patches) {
    const auto add = [&](const Regions::Region& region) {
      const cv::Rect box =
          picture & cv::Rect{(patch.area.tl() + region.box.tl()) * kQuad + moved, region.box.size() * kQuad};
      const double area = static_cast<double>(kQuad * kQuad * region.area) / picture.area();
      if (!box.empty()) objects.push_back({box.x, box.y, box.width, box.height, area});
    };
    if (zones_.view()) {
      regions_.find(outside_zones(patch, moved / kQuad));
      std::ranges::for_each(regions_.regions(), add);
      continue;
    }
    for (std::size_t i = 0; i < patch.verdicts.size(); ++i) {
      if (patch.verdicts[i].is_object) add(patch.blobs.regions()[i]);
    }
  }
  std::ranges::stable_sort(objects, std::greater{}, &Object::area);
  return objects;
}

}  // namespace rpca
