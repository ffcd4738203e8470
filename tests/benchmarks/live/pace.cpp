// Whether the elements keep pace with cameras: one camera's latency, and how many cameras a process holds.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "cameras.hpp"
#include "cli/flags.hpp"
#include "commands.hpp"

namespace rpca::bench {
namespace {

constexpr int kFootageFrames = 100;
constexpr double kMillisecond = 1e-3;

class LatencyCommand final : public cli::Command {
 public:
  cli::Usage usage() override {
    std::vector flags{cli::number_flag("seconds", "Length of the run.", seconds_, 1, 86400)};
    cli::append(flags, cli::settings_flags(settings_));
    return {"latency",
            "Count lost frames and time each frame through rpcasplit, from a live 1080p30 camera.",
            {cli::text_flag("video", "VIDEO", "Real footage.", video_)},
            flags};
  }

  void run() override {
    const LiveResult result =
        run_live(Footage{video_, kFootageFrames}.scaled({1920, 1080}),
                 {.pipeline = "rpcasplit name=e e.background ! fakesink e.foreground ! fakesink e.mask ! fakesink",
                  .settings = settings_,
                  .fps = 30,
                  .seconds = seconds_});
    fmt::print(
        "| Frames | Lost | Median | 99th percentile | Longest | Cores busy |\n| --- | --- | --- | --- | --- | --- |\n");
    fmt::print("| {} | {} | {:.1f} ms | {:.1f} ms | {:.1f} ms | {:.2f} |\n", result.frames, result.lost,
               result.percentile(0.5) / kMillisecond, result.percentile(0.99) / kMillisecond,
               result.percentile(1) / kMillisecond, result.cores);
  }

 private:
  std::string video_;
  double seconds_ = 600;
  Settings settings_;
};

class StreamsCommand final : public cli::Command {
 public:
  cli::Usage usage() override {
    std::vector flags{
        cli::number_flag("seconds", "Counted length of each trial.", seconds_, 1, 3600),
        cli::number_flag("settling", "Seconds before that, while all the cameras warm up at once.", settling_, 0, 3600),
        cli::number_flag("cameras", "Make one trial of rpca with this many, and no search.", cameras_, 1, 1000)};
    cli::append(flags, cli::settings_flags(settings_));
    return {"streams",
            "Find how many live 720p25 cameras one process turns into masks, with rpca and with segmentation.",
            {cli::text_flag("video", "VIDEO", "Real footage.", video_)},
            flags};
  }

  void run() override {
    const Footage footage = Footage{video_, kFootageFrames}.scaled({1280, 720});
    const std::string ours = "rpca name=e output=mask";
    fmt::print(
        "| Element | Cameras | Lost | 99th percentile | Cores busy | Holds |\n| --- | --- | --- | --- | --- | --- |\n");
    if (cameras_ > 0) {
      static_cast<void>(holds(footage, ours, cameras_));
      return;
    }
    const int peer = most_held(footage, "videoconvert ! segmentation", 2);
    const int own = most_held(footage, ours, 16);
    fmt::print("\nrpca holds {} cameras and segmentation {}.\n", own, peer);
  }

 private:
  /// No frame may be lost, and no backlog may build up.
  [[nodiscard]] bool holds(const Footage& footage, const std::string& element, int cameras) const {
    constexpr double kLongestLatency = 0.25;
    const LiveResult result = run_live(footage, {.pipeline = element + " ! fakesink",
                                                 .settings = settings_,
                                                 .cameras = cameras,
                                                 .settling = settling_,
                                                 .seconds = seconds_});
    const bool held = result.lost == 0 && result.percentile(0.99) < kLongestLatency;
    fmt::print("| {} | {} | {} | {:.0f} ms | {:.2f} | {} |\n", element, cameras, result.lost,
               result.percentile(0.99) / kMillisecond, result.cores, held ? "yes" : "no");
    std::fflush(stdout);
    return held;
  }

  /// Doubles until a trial fails, then halves the gap until it is one camera or a twentieth.
  [[nodiscard]] int most_held(const Footage& footage, const std::string& element, int first) const {
    int held = 0;
    int failed = first;
    for (; holds(footage, element, failed); failed *= 2) held = failed;
    while (failed - held > std::max(1, held / 20)) {
      const int middle = (held + failed) / 2;
      (holds(footage, element, middle) ? held : failed) = middle;
    }
    return held;
  }

  std::string video_;
  double seconds_ = 20;
  double settling_ = 10;
  int cameras_ = 0;
  Settings settings_;
};

}  // namespace

std::unique_ptr<cli::Command> latency_command() { return std::make_unique<LatencyCommand>(); }
std::unique_ptr<cli::Command> streams_command() { return std::make_unique<StreamsCommand>(); }

}  // namespace rpca::bench
