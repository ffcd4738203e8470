#include "plate/panorama.hpp"

#include <numeric>
#include <utility>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "plate/canvas.hpp"
#include "plate/distance.hpp"
#include "plate/empty_scene.hpp"
#include "plate/layers.hpp"
#include "rpca/memory.hpp"
#include "video/warper.hpp"

namespace rpca {
namespace {

constexpr std::size_t kWindowsOfViews = 4;
constexpr std::size_t kFewViews = 8;
// A fixed camera is looked at in two frames of this many, once the first window has gone by.
constexpr int kGlanceSpacing = 16;
// The camera pans once a frame shares less than this with the first.
constexpr double kOverlapOfShake = 0.85;

// The frames and the layers may each take a quarter of the memory.
std::size_t affordable_frames(const VideoFormat& format) {
  return std::max(kFewViews, static_cast<std::size_t>(machine_memory() / 4 / format.frame_bytes()));
}

}  // namespace

Panorama::Panorama(const Geometry& geometry, int window)
    : geometry_{geometry},
      reduce_{geometry.full, geometry.full.cell()},
      window_{static_cast<std::size_t>(window)},
      capacity_{std::min(std::max(kWindowsOfViews * window_, kFewViews), affordable_frames(geometry.full.format()))},
      grid_{geometry.grid.format()},
      kept_grid_{geometry.grid.format()} {}

double Panorama::lost_share() const {
  return static_cast<double>(lost_) / static_cast<double>(std::max<std::int64_t>(looks_, 1));
}

void Panorama::add(ConstFrameView frame, double time) {
  const std::int64_t index = frames_++;
  if (!poses_.has_moved() && std::cmp_greater(index, window_) && index % kGlanceSpacing > 1) return;
  ++looks_;
  reduce_(frame, grid_.view());
  const std::optional<Homography> pose = poses_.locate(plane_of(grid_));
  if (!pose) {
    ++lost_;
    return;
  }
  pans_ = pans_ || overlap_of(*pose, size_of(grid_.format())) < kOverlapOfShake;
  if (!views_.empty() && views_.back().shot.motion.empty()) note_motion(*pose);
  if (!make_room(time, *pose)) return;
  Frame pixels = spare_.view() ? std::move(spare_) : Frame{geometry_.full.format()};
  copy_frame(pixels.format(), frame, pixels.view());
  views_.push_back({{time, {std::move(pixels), {}}, {}}, *pose});
  std::swap(grid_, kept_grid_);
}

// What has changed in the last view by the frame in hand. What that does not show counts as moving.
void Panorama::note_motion(const Homography& pose) {
  View& view = views_.back();
  const cv::Size cells = size_of(grid_.format());
  const Homography to_view = view.pose.inverse() * pose;
  Frame steadied{grid_.format()};
  Warper{}.warp(grid_.format(), grid_.view(), to_view.inverse(), {{}, cells}, steadied.view(), Interpolation::kCubic);
  view.shot.motion = warped_distance(kept_grid_, steadied, cells_under(box_of(cells), to_view, cells, 0).invert());
}

// Views stay evenly spread over both the time and the camera's way. Returns whether a new one would add to that.
bool Panorama::make_room(double time, const Homography& pose) {
  if (views_.size() < (poses_.has_moved() ? capacity_ : kFewViews)) return true;
  const cv::Size cells = size_of(grid_.format());
  std::vector<double> seconds;
  std::vector<double> steps;
  for (std::size_t j = 0; j < views_.size(); ++j) {
    const bool last = j + 1 == views_.size();
    seconds.push_back((last ? time : views_[j + 1].shot.time) - views_[j].shot.time);
    steps.push_back(distance_between(views_[j].pose.inverse() * (last ? pose : views_[j + 1].pose), {}, cells));
  }
  const double whole_time = std::reduce(seconds.begin(), seconds.end());
  const double whole_way = std::reduce(steps.begin(), steps.end(), 1.0 * cells.width);
  const auto gap = [&](std::size_t j) { return seconds[j] / whole_time + steps[j] / whole_way; };
  std::size_t spare = 1;
  for (std::size_t j = 2; j < views_.size(); ++j) {
    if (gap(j - 1) + gap(j) < gap(spare - 1) + gap(spare)) spare = j;
  }
  if (spare + 1 == views_.size() || 2 * gap(views_.size() - 1) < gap(spare - 1) + gap(spare)) return false;
  spare_ = std::move(views_[spare].shot.picture.full);
  views_.erase(views_.begin() + static_cast<std::ptrdiff_t>(spare));
  return true;
}

std::optional<Panorama::Result> Panorama::make() const {
  if (!pans_) return {};
  std::vector<Homography> poses;
  poses.reserve(views_.size());
  for (const View& view : views_) poses.push_back(view.pose.scaled(geometry_.full.cell()));
  const std::optional<Canvas> canvas = choose_canvas(poses, size_of(geometry_.full.format()));
  if (!canvas) return {};
  VideoFormat format = geometry_.full.format();
  format.width = canvas->size.width;
  format.height = canvas->size.height;
  Geometry geometry{format};
  geometry.full.set_levels(geometry_.full.levels());
  const std::vector<Shot> layers = lay_out(geometry, canvas->from_scene);
  return Result{find_empty_scene(geometry, layers, {}).picture.full, canvas->is_cut};
}

std::vector<Shot> Panorama::lay_out(const Geometry& canvas, const Homography& to_canvas) const {
  const VideoFormat& frame = geometry_.full.format();
  const cv::Size cells = size_of(canvas.grid.format());
  const Homography from_cells = Homography::scale(geometry_.full.cell(), geometry_.full.cell());
  const Homography to_cells = Homography::scale(1.0 / canvas.full.cell(), 1.0 / canvas.full.cell());
  std::vector<Homography> maps;
  std::vector<BitMask> shown;
  for (const View& view : views_) {
    const Homography& map = maps.emplace_back(to_canvas * view.pose.scaled(geometry_.full.cell()));
    shown.push_back(stays_in_shape(map, size_of(frame)) ? cells_under(box_of(size_of(frame)), to_cells * map, cells, 1)
                                                        : BitMask{cells});
  }
  const auto new_shot = [&] {
    return Shot{0, {Frame{canvas.full.format()}, Frame{canvas.grid.format()}}, cv::Mat1b(cells, UINT8_MAX)};
  };
  const auto area_of = [&](std::size_t j, const Homography& scale, cv::Size size) {
    constexpr int kMargin = 4;
    const cv::Rect box = (scale * maps[j]).bounds_of(box_of(size_of(frame)));
    return (box + cv::Size{2 * kMargin, 2 * kMargin} - cv::Point{kMargin, kMargin}) & cv::Rect{{}, size};
  };
  Warper warper;

  // Each view's light is matched to what the views before it showed of the same ground.
  std::vector<float> gains(views_.size(), 1);
  std::vector<float> used_gains;
  Shot warped = new_shot();
  Frame grid{geometry_.grid.format()};
  Frame mosaic{canvas.grid.format()};
  BitMask painted{cells};
  for (std::size_t j = 0; j < views_.size(); ++j) {
    if (!shown[j].any()) continue;
    reduce_(views_[j].shot.picture.full.view(), grid.view());
    warper.warp(grid.format(), grid.view(), (to_cells * maps[j] * from_cells).inverse(), area_of(j, to_cells, cells),
                warped.picture.grid.view(), Interpolation::kLinear);
    gains[j] = used_gains.emplace_back(gain_between(warped.picture.grid, mosaic, BitMask{painted} &= shown[j]));
    const BitMask fresh = BitMask{shown[j]} -= painted;
    paste_cells(canvas.grid, warped.picture.grid, fresh, gains[j], mosaic);
    painted |= fresh;
  }
  const float usual_gain = median_of(used_gains);

  const std::size_t affordable = capacity_ * frame.frame_bytes() / canvas.full.format().frame_bytes();
  std::vector<Shot> layers(std::min({window_, used_gains.size(), std::max(affordable, kFewViews)}));
  std::ranges::generate(layers, new_shot);
  std::size_t in_hand = views_.size();
  for (const auto& [j, layer, part] : plan_layers(shown, layers.size())) {
    if (std::exchange(in_hand, j) != j) {
      const Shot& shot = views_[j].shot;
      warper.warp(frame, shot.picture.full.view(), maps[j].inverse(), area_of(j, {}, size_of(canvas.full.format())),
                  warped.picture.full.view(), Interpolation::kCubic);
      const cv::Mat1b motion = shot.motion.empty() ? cv::Mat1b(size_of(grid.format()), UINT8_MAX) : shot.motion;
      const auto view_of = [](const cv::Mat1b& plane) {
        return FrameView{{plane.data}, {static_cast<std::ptrdiff_t>(plane.step[0])}};
      };
      warper.warp(grid.format().mask_format(), view_of(motion), (to_cells * maps[j] * from_cells).inverse(),
                  area_of(j, to_cells, cells), view_of(warped.motion), Interpolation::kLinear);
    }
    paste_shot(canvas.full, warped, part, gains[j] / usual_gain, layers[layer]);
  }
  for (Shot& layer : layers)
    Reducer{canvas.full, canvas.full.cell()}(layer.picture.full.view(), layer.picture.grid.view());
  return layers;
}

}  // namespace rpca
