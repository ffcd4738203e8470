// What tracks cost, with few objects and with many, and whether their memory grows.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "commands.hpp"
#include "rpca/session.hpp"

namespace rpca::bench {
namespace {

// Ellipses that cross a plain 1080p floor in all directions, run through each other, leave and come back.
class Swarm {
 public:
  Swarm(int count, cv::Size axes) : axes_{axes} {
    cv::RNG random{1};
    for (int i = 0; i < count; ++i) {
      const double heading = random.uniform(0.0, 2 * CV_PI);
      movers_.push_back({{random.uniform(0.0, 1.0 * format.width), random.uniform(0.0, 1.0 * format.height)},
                         random.uniform(40.0, 100.0) * cv::Point2d{std::cos(heading), std::sin(heading)},
                         random.uniform(10.0, 60.0)});
    }
  }

  /// The floor is empty before time 0.
  ConstFrameView draw(double time) {
    cv::Mat1b picture(format.height, format.width, frame_.view().planes[0], frame_.view().strides[0]);
    picture = 170;
    if (time < 0) return frame_.view();
    for (const Mover& mover : movers_) {
      const cv::Point2d place = mover.start + time * mover.velocity;
      const auto around = [](double at, int side) { return at - side * std::floor(at / side); };
      const cv::Point2d centre{around(place.x, format.width), around(place.y, format.height)};
      cv::ellipse(picture, centre, axes_, 0, 0, 360, mover.level, cv::FILLED);
    }
    return frame_.view();
  }

  const VideoFormat format{&pixel_format("GRAY8"), 1920, 1080, true};

 private:
  struct Mover {
    cv::Point2d start;
    cv::Point2d velocity;
    double level = 0;
  };

  cv::Size axes_;
  std::vector<Mover> movers_;
  Frame frame_{format};
};

void time_tracks(int count, cv::Size axes, int frames) {
  constexpr int kFps = 25;
  Swarm swarm{count, axes};
  Session session{{.threads = 1}};
  session.begin({swarm.format});
  std::vector<double> times;
  times.reserve(frames);
  std::size_t tracks = 0;
  std::size_t heap_halfway = 0;
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  for (int i = -2 * kFps; i < frames; ++i) {
    const double time = static_cast<double>(i) / kFps;
    tracks += session.split(swarm.draw(time), time, {}).report.tracks.size();
    if (i >= 0) times.push_back(1000 * session.stats().track_seconds);
    if (i == frames / 2) heap_halfway = heap();
  }
  std::ranges::sort(times);
  fmt::print("| {} of {}x{} | {} | {:.3f} | {:.3f} | {:.1f} | {:.1f} |\n", count, 2 * axes.width, 2 * axes.height,
             tracks / frames, times[frames / 2], times[frames * 99 / 100], static_cast<double>(heap_halfway) / 1e6,
             static_cast<double>(heap()) / 1e6);
}

class TrackingCommand : public cli::Command {
 public:
  cli::Usage usage() override {
    return {"tracking", "Time the tracker on drawn 1080p scenes of 20 and of 1,000 objects.", {}, {}};
  }

  void run() override {
    fmt::print(
        "| Objects | Tracks | Median ms | 99th percentile | Heap MB halfway | At the end |\n"
        "| --- | --- | --- | --- | --- | --- |\n");
    time_tracks(20, {20, 50}, 10000);
    time_tracks(1000, {8, 5}, 2000);
  }
};

}  // namespace

std::unique_ptr<cli::Command> tracking_command() { return std::make_unique<TrackingCommand>(); }

}  // namespace rpca::bench
