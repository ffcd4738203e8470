// Whether memory, threads and file descriptors stay flat over a long run and over many short ones.

#include <fmt/core.h>
#include <gst/app/gstappsrc.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>

#include "../footage.hpp"
#include "../pipeline.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "commands.hpp"

namespace rpca::bench {
namespace {

constexpr int kReadings = 10;
constexpr const char* kPipeline =
    "rpcasplit name=e e.background ! fakesink e.foreground ! fakesink e.mask ! fakesink e.residual ! fakesink "
    "e.original ! fakesink";

struct Footprint {
  double resident_mb = 0;
  double heap_mb = 0;
  std::ptrdiff_t threads = 0;
  std::ptrdiff_t descriptors = 0;

  static Footprint take() {
    double pages = 0;
    double resident = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> resident;
    const auto heap = mallinfo2();
    const auto entries = [](const char* folder) {
      return std::distance(std::filesystem::directory_iterator{folder}, {});
    };
    return {resident * sysconf(_SC_PAGESIZE) / 1e6, (heap.uordblks + heap.hblkhd) / 1e6, entries("/proc/self/task"),
            entries("/proc/self/fd")};
  }
};

/// Prints a footprint at each tenth of the work, and compares the last with the first.
class Log {
 public:
  Log(const char* unit, int total) : total_{total} {
    fmt::print("\n| {} | Resident | Heap in use | Threads | Descriptors |\n| --- | --- | --- | --- | --- |\n", unit);
  }

  void note(int done) {
    if (cli::stop_requested()) throw cli::Interrupted{"interrupted"};
    if (done % (total_ / kReadings) != 0) return;
    last_ = Footprint::take();
    if (!first_) first_ = last_;
    fmt::print("| {} | {:.1f} MB | {:.2f} MB | {} | {} |\n", done, last_.resident_mb, last_.heap_mb, last_.threads,
               last_.descriptors);
    std::fflush(stdout);
  }

  /// The margins are a model update that is under way, and GLib's idle threads.
  [[nodiscard]] bool flat() const {
    return last_.resident_mb < first_->resident_mb + 5 && last_.heap_mb < first_->heap_mb + 1 &&
           last_.threads <= first_->threads + 2 && last_.descriptors <= first_->descriptors;
  }

 private:
  int total_;
  std::optional<Footprint> first_;
  Footprint last_;
};

class SoakCommand final : public cli::Command {
 public:
  cli::Usage usage() override {
    std::vector flags{cli::number_flag("frames", "Length of the long run.", frames_, kReadings, 1'000'000'000),
                      cli::number_flag("cycles", "Number of short runs.", cycles_, kReadings, 1'000'000),
                      cli::number_flag("height", "Of the frames, which are 4:3.", height_, 3, 4320)};
    cli::append(flags, cli::settings_flags(settings_));
    return {
        "soak",
        "Watch memory, threads and descriptors over a long run and many short ones, and fail unless they stay flat.",
        {cli::text_flag("video", "VIDEO", "Real footage.", video_)},
        flags};
  }

  void run() override {
    const Footage footage = Footage{video_, 100}.scaled({height_ * 4 / 3, height_});
    // Or a leak could hide in the pages that loading has freed.
    malloc_trim(0);

    std::optional<FrameFeed> feed{std::in_place, footage[0].info(), kPipeline};
    Log long_run{"Frames", frames_};
    play(*feed, footage, frames_, &long_run);
    Log short_runs{"Cycles", cycles_};
    for (int cycle = 1; cycle <= cycles_; ++cycle) {
      // The first half restarts one element, and the second makes a new one each time.
      if (cycle > cycles_ / 2) feed.emplace(footage[0].info(), kPipeline);
      play(*feed, footage, 20 + cycle % 60, nullptr);
      short_runs.note(cycle);
    }
    if (!long_run.flat() || !short_runs.flat()) throw std::runtime_error("the footprint grew");
  }

 private:
  /// Stops a few frames before the end, so that the queues hold frames and a solve may be under way.
  void play(FrameFeed& feed, const Footage& footage, int frames, Log* log) const {
    configure(feed.pipeline().element("e"), settings_);
    feed.pipeline().play();
    for (int i = 0; i < frames; ++i) {
      io::VideoFrame picture = footage[i];
      picture.time = Footage::time(i);
      picture.duration = Footage::time(1);
      feed.push(picture);
      if (log != nullptr) log->note(i + 1);
    }
    auto* source = GST_APP_SRC(feed.pipeline().element("frames"));
    while (gst_app_src_get_current_level_buffers(source) > 10) {
      if (const auto problem = feed.pipeline().next_problem(std::chrono::milliseconds{1}))
        throw std::runtime_error(problem->text);
    }
    gst_element_set_state(feed.pipeline().get(), GST_STATE_NULL);
  }

  std::string video_;
  int frames_ = 1'000'000;
  int cycles_ = 1000;
  int height_ = 72;
  Settings settings_;
};

}  // namespace

std::unique_ptr<cli::Command> soak_command() { return std::make_unique<SoakCommand>(); }

}  // namespace rpca::bench
