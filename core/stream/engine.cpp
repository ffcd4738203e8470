#include "rpca/engine.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "image/regions.hpp"
#include "rpca/options.hpp"
#include "stream/follower.hpp"
#include "stream/renderer.hpp"

namespace rpca {

class Engine::Impl {
 public:
  Impl(const VideoFormat& format, const Settings& settings, Pacing pacing)
      : follower{format, settings, pacing}, renderer_{follower.geometry()} {}

  const FrameReport& split(ConstFrameView frame, double time, const Outputs& outputs) {
    const Observation& seen = follower.look(
        frame, time, [&](const Observation& lit) { renderer_.begin(follower.model().full(), lit, outputs); });
    mask_ = seen.mask;
    if (zones_.view()) mask_ -= zone_cells_;
    follower.workers().run([&] { renderer_.finish(frame, seen, mask_, zones_, outputs); });
    report(seen.shift);
    follower.learn();
    return report_;
  }

  void ignore(const Frame& zones) {
    zones_ = {};
    if (!zones.view()) return;
    const Geometry& geometry = follower.geometry();
    zones_ = Frame{geometry.full.format().mask_format()};
    cv::Mat1b pixels = plane_of(zones_);
    cv::resize(plane_of(zones) > 127, pixels, pixels.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    cv::Mat1b means;
    shrink(pixels, geometry.full.cell(), means);
    cv::Mat1b cells = padded_plane(means.size());
    means.copyTo(cells);
    zone_cells_ = BitMask{cells.size()};
    for (int y = 0; y < cells.rows; ++y) zone_cells_.set_row(y, cells[y], 255);
  }

  Follower follower;

 private:
  void report(Shift shift) {
    const Layout& layout = follower.geometry().full;
    const cv::Rect picture{{}, size_of(layout.format())};
    report_.objects.clear();
    report_.coverage = 0;
    regions_.find(mask_);
    for (const Regions::Region& region : regions_.regions()) {
      const cv::Rect box = picture & cv::Rect{region.box.tl() * layout.cell() + cv::Point{shift.x, shift.y},
                                              region.box.size() * layout.cell()};
      if (box.empty()) continue;
      const double area = static_cast<double>(region.area) / mask_.size().area();
      report_.objects.push_back({box.x, box.y, box.width, box.height, area});
      report_.coverage += area;
    }
    std::ranges::stable_sort(report_.objects, std::greater{}, &Object::area);
    report_.reliable = follower.is_reliable();
    report_.scene_change = follower.scene_changed();
  }

  Renderer renderer_;
  Frame zones_;
  BitMask zone_cells_;  // those that lie wholly in a zone
  BitMask mask_;
  Regions regions_;
  FrameReport report_;
};

Engine::Engine(const VideoFormat& format, const Settings& settings, Pacing pacing)
    : impl_{std::make_unique<Impl>(format, settings, pacing)} {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const FrameReport& Engine::split(ConstFrameView frame, double time, const Outputs& outputs) {
  return impl_->split(frame, time, outputs);
}

void Engine::preview(ConstFrameView frame, double time) { impl_->follower.preview(frame, time); }

void Engine::adjust(const Settings& settings) {
  validate(settings);
  Settings& own = impl_->follower.settings();
  own.sensitivity = settings.sensitivity;
  own.hold = settings.hold;
  own.shadows = settings.shadows;
  own.freeze = settings.freeze;
}

void Engine::ignore(const Frame& zones) { impl_->ignore(zones); }
void Engine::defer_updates(bool defer) { impl_->follower.defer_updates(defer); }
void Engine::reset() { impl_->follower.reset(); }
void Engine::cancel() { impl_->follower.workers().stop_job(); }
Snapshot Engine::snapshot() const { return impl_->follower.snapshot(); }
void Engine::restore(const Snapshot& snapshot) { impl_->follower.restore(snapshot); }
EngineStats Engine::stats() const { return impl_->follower.stats(); }
const VideoFormat& Engine::format() const { return impl_->follower.geometry().full.format(); }

}  // namespace rpca
