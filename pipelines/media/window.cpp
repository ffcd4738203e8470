#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <thread>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "media/frame_feed.hpp"
#include "media/writer.hpp"

namespace rpca::cli {
namespace {

class Window final : public Writer {
 public:
  explicit Window(bool live) : live_{live} {}

  void write(const Picture& picture) override {
    if (stop_requested()) return;
    if (!live_) keep_pace(picture.time);
    try {
      if (!feed_) {
        feed_.emplace(picture.info(),
                      "queue leaky=downstream max-size-buffers=2 ! videoconvertscale ! autovideosink sync=false");
        feed_->pipeline().play();
      }
      feed_->push(picture);
    } catch (const std::runtime_error& error) {
      // A closed window is an error of the sink's. The other outputs should still be finished.
      say(fmt::format("the window stopped: {}", error.what()));
      static_cast<void>(std::raise(SIGINT));
    }
  }

  void finish(Ending) override { feed_.reset(); }

 private:
  using Clock = std::chrono::steady_clock;

  // Nobody wants to sit through the holes in a recording or the pauses of a time-lapse.
  void keep_pace(double time) {
    const std::chrono::duration<double> step{std::min(time - last_time_, 0.5)};
    due_ = std::max(due_ + std::chrono::duration_cast<Clock::duration>(step), Clock::now());
    last_time_ = time;
    std::this_thread::sleep_until(due_);
  }

  bool live_;
  double last_time_ = 0;
  Clock::time_point due_;
  std::optional<FrameFeed> feed_;
};

}  // namespace

std::unique_ptr<Writer> open_window(bool live) {
  // Without a display, autovideosink would quietly show the frames to nobody.
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
    throw std::runtime_error("--show needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set");
  }
  return std::make_unique<Window>(live);
}

}  // namespace rpca::cli
