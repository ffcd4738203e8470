#include "learn/atlas.hpp"

#include <cstring>
#include <ranges>

#include "image/grid.hpp"
#include "video/cell_spreader.hpp"

namespace rpca {
namespace {

// From the cells of one ground to those of another. None if that has turned away, is rolled far, or is too coarse or
// too fine.
std::optional<Homography> cell_map(const Ground& from, const Ground& to, int cell) {
  constexpr double kMostZoom = 2.5;
  const Homography map = (to.to_scene.inverse() * from.to_scene).scaled(1.0 / cell);
  for (const cv::Point2d corner : Homography{}.corners_of(box_of(from.unknown.size()))) {
    if (const double zoom = map.zoom_at(corner); zoom > kMostZoom || zoom < 1 / kMostZoom) return {};
  }
  constexpr double kMostRoll = 0.5;
  const cv::Point2d along = map({1, 0}) - map({0, 0});
  return std::abs(std::atan2(along.y, along.x)) < kMostRoll ? std::optional{map} : std::nullopt;
}

cv::Point cell_at(const Homography& map, cv::Point cell) {
  const cv::Point2d place = map({cell.x + 0.5, cell.y + 0.5});
  return {cvFloor(place.x), cvFloor(place.y)};
}

bool knows(const Ground& ground, cv::Point cell) {
  return cv::Rect{{}, ground.unknown.size()}.contains(cell) && !ground.unknown.at(cell);
}

// Gives `ground` the lore of the cells that it lacks and `source` has, and returns them.
BitMask take_lore(const Ground& source, const Homography& map, Ground& ground) {
  BitMask taken = ground.unknown.blank();
  for (int y = 0; y < taken.size().height; ++y) {
    ground.unknown.for_each_run(y, true, [&](int first, int end) {
      for (cv::Point cell{first, y}; cell.x < end; ++cell.x) {
        const cv::Point from = cell_at(map, cell);
        if (!knows(source, from)) continue;
        taken.fill(y, cell.x, cell.x + 1, true);
        ground.lore.noise.luma(cell) = source.lore.noise.luma(from);
        ground.lore.noise.colour(cell) = source.lore.noise.colour(from);
        ground.lore.proof(cell) = source.lore.proof(from);
        ground.lore.held(cell) = source.lore.held(from);
      }
    });
  }
  ground.unknown -= taken;
  return taken;
}

}  // namespace

void Atlas::remember(Ground ground, int cell) {
  grounds_.push_back(std::move(ground));
  for (std::ptrdiff_t i = 0; i + 1 < std::ssize(grounds_);) {
    if (is_needless(grounds_[i], cell)) {
      grounds_.erase(grounds_.begin() + i);
    } else {
      ++i;
    }
  }
  if (grounds_.size() > kMostGrounds) grounds_.erase(grounds_.begin());
}

// Whether the others know all that it does, going by a lattice of its cells.
bool Atlas::is_needless(const Ground& ground, int cell) const {
  constexpr int kLattice = 32;
  const cv::Size cells = ground.unknown.size();
  std::vector<cv::Point> own;
  for (int i = 0; i < kLattice * kLattice; ++i) {
    const cv::Point at{i % kLattice * (cells.width - 1) / (kLattice - 1),
                       i / kLattice * (cells.height - 1) / (kLattice - 1)};
    if (knows(ground, at)) own.push_back(at);
  }
  for (const Ground& other : grounds_) {
    const std::optional<Homography> map = &other == &ground ? std::nullopt : cell_map(ground, other, cell);
    if (map) std::erase_if(own, [&](cv::Point at) { return knows(other, cell_at(*map, at)); });
  }
  return own.empty();
}

Ground Atlas::recall(const Geometry& geometry, const Homography& to_scene) const {
  const Layout& layout = geometry.full;
  const cv::Size cells = size_of(geometry.grid.format());
  Ground ground{Frame{layout.format()}, Lore{cells}, BitMask{cells}.invert(), to_scene};
  // New ground is taken to be as noisy as the last was.
  const Noise& last_noise = grounds_.back().lore.noise;
  ground.lore.noise.luma.setTo(cv::mean(last_noise.luma));
  ground.lore.noise.colour.setTo(cv::mean(last_noise.colour));

  Warper warper;
  Frame warped;
  for (const Ground& source : std::views::reverse(grounds_)) {
    const auto draw = [&](Frame& out) {
      warper.warp(source.picture.format(), source.picture.view(), source.to_scene.inverse() * to_scene,
                  {{}, size_of(layout.format())}, out.view(), Interpolation::kCubic);
    };
    const std::optional<Homography> map = cell_map(ground, source, layout.cell());
    const BitMask taken = map ? take_lore(source, *map, ground) : ground.unknown.blank();
    if (&source == &grounds_.back()) {
      draw(ground.picture);
    } else if (taken.any()) {
      if (!warped.view()) warped = Frame{layout.format()};
      draw(warped);
      for_elements_of_cells(layout, taken, [&, bytes = layout.element_bytes()](int plane, int y, int first, int count) {
        std::memcpy(ground.picture.view().row(plane, y) + first * bytes, warped.view().row(plane, y) + first * bytes,
                    count * bytes);
      });
    }
  }
  return ground;
}

}  // namespace rpca
