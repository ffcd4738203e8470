#include "timing.hpp"

#include <fmt/core.h>
#include <gst/app/gstappsrc.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>

#include <bit>
#include <fstream>
#include <thread>

#include "clocks.hpp"
#include "contenders.hpp"
#include "pipeline.hpp"
#include "rpca/engine.hpp"
#include "rpca/motion.hpp"
#include "support/planes.hpp"

namespace rpca::bench {
namespace {

constexpr const char* kThreeOutputs =
    "rpcasplit name=s s.background ! fakesink s.foreground ! fakesink s.mask ! fakesink";

/// Keeps every thread of the process to the first `cores` of the cores that it started with.
void confine(int cores) {
  static const cpu_set_t allowed = [] {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return set;
  }();
  if (CPU_COUNT(&allowed) < cores) throw std::runtime_error(fmt::format("this row needs {} cores", cores));
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  for (int cpu = 0; CPU_COUNT(&chosen) < cores; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &chosen);
  }
  for (const std::filesystem::path& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    sched_setaffinity(std::stoi(task.filename()), sizeof chosen, &chosen);
  }
}

class Stopwatch {
 public:
  explicit Stopwatch(const Trial& trial) : trial_{trial} { confine(trial.cores); }

  /// Call before each frame.
  void lap() {
    // TBB gives a new worker all the cores, whatever its parent has.
    if (frames_ < half() && std::has_single_bit<unsigned>(frames_)) confine(trial_.cores);
    if (frames_ == 0) start_ = seconds(trial_.clock);
    if (frames_ == half()) middle_ = seconds(trial_.clock);
    ++frames_;
  }

  [[nodiscard]] Timing stop() const {
    const double end = seconds(trial_.clock);
    const double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start_;
    if (cpu > 1.05 * trial_.cores * (seconds(CLOCK_MONOTONIC) - wall_at_start_) + 0.01) {
      throw std::runtime_error(fmt::format("a run used more than its {} cores", trial_.cores));
    }
    return {1000 * (middle_ - start_) / half(), 1000 * (end - middle_) / (frames_ - half())};
  }

 private:
  [[nodiscard]] int half() const { return trial_.frames / 2; }

  Trial trial_;
  int frames_ = 0;
  double start_ = 0;
  double middle_ = 0;
  double cpu_at_start_ = seconds(CLOCK_PROCESS_CPUTIME_ID);
  double wall_at_start_ = seconds(CLOCK_MONOTONIC);
};

Timing run(const Trial& trial, auto&& process) {
  Stopwatch stopwatch{trial};
  for (int i = 0; i < trial.frames; ++i) {
    stopwatch.lap();
    process(i);
  }
  return stopwatch.stop();
}

/// Every buffer is queued beforehand, sharing the footage's memory, so the pipeline never waits for one.
Timing play(const Trial& trial, const Footage& footage, const std::string& elements, auto&& set_up) {
  Stopwatch stopwatch{trial};
  Pipeline pipeline{"appsrc name=in format=time max-bytes=0 ! " + elements};
  set_up(pipeline);
  GstAppSrc* source = GST_APP_SRC(pipeline.element("in"));
  gst_app_src_set_caps(source, caps_of(footage[0].info()).get());
  for (int i = 0; i < trial.frames; ++i) {
    GstBuffer* buffer = share(footage[i]);
    GST_BUFFER_PTS(buffer) = to_clock_time(Footage::time(i));
    GST_BUFFER_DURATION(buffer) = to_clock_time(Footage::time(1));
    gst_app_src_push_buffer(source, buffer);
  }
  gst_app_src_end_of_stream(source);
  const auto lap = [](GstPad*, GstPadProbeInfo*, gpointer watch) {
    static_cast<Stopwatch*>(watch)->lap();
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(GST_BASE_SRC_PAD(source), GST_PAD_PROBE_TYPE_BUFFER, lap, &stopwatch, nullptr);
  pipeline.play();
  while (!pipeline.ended()) {
    if (const auto problem = pipeline.next_problem(std::chrono::seconds{1})) throw std::runtime_error(problem->text);
  }
  return stopwatch.stop();
}

double peak_megabytes(pid_t process) {
  std::ifstream status{fmt::format("/proc/{}/status", process)};
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes * 1024 / 1e6;
}

}  // namespace

Timing time_library(const Footage& footage, Settings settings, const Trial& trial, Wanted wanted) {
  settings.threads = trial.cores;
  const VideoFormat& format = footage[0].format();
  Engine engine{format, settings};
  Frame background{format};
  Frame foreground{format};
  Frame mask{format.mask_format()};
  MotionTracker tracker;
  const Outputs outputs = wanted == Wanted::kMask ? Outputs{{}, {}, mask.view(), {}}
                                                  : Outputs{background.view(), foreground.view(), mask.view(), {}};
  return run(trial, [&](int i) {
    const double time = Footage::time(i);
    std::ignore = tracker.update(engine.split(footage[i].view(), time, outputs), time, settings);
  });
}

Timing time_element(std::string_view name, const Footage& footage, Settings settings, const Trial& trial) {
  settings.threads = trial.cores;
  return play(trial, footage, name == "rpca" ? "rpca name=s ! fakesink" : kThreeOutputs,
              [&](const Pipeline& pipeline) { configure(pipeline.element("s"), settings); });
}

Timing time_segmentation(const Footage& footage, const Trial& trial) {
  cv::setNumThreads(trial.cores);
  return play(trial, footage, "videoconvert ! segmentation ! fakesink", [](const Pipeline&) {});
}

Timing time_opencv(std::string_view name, std::string_view pixel, const Footage& footage, const Trial& trial) {
  cv::setNumThreads(trial.cores);
  const Footage converted = footage.converted(pixel_format(pixel), trial.frames);
  const auto subtractor = make_opencv_subtractor(name);
  cv::Mat mask;
  return run(trial, [&](int i) { subtractor->apply(test::as_mat(converted[i].format(), converted[i].view()), mask); });
}

double pipeline_peak_megabytes(const std::filesystem::path& file, bool with_element) {
  // The file is standard input, so that its name need not be written into the pipeline.
  const std::string command = fmt::format(
      "exec gst-launch-1.0 -q filesrc location=/dev/stdin ! decodebin ! videoconvert ! videoscale ! "
      "video/x-raw,format=I420,width=1920,height=1080 ! {} <\"$0\"",
      with_element ? kThreeOutputs : "fakesink");
  const char* arguments[] = {"sh", "-c", command.c_str(), file.c_str(), nullptr};
  setenv("GST_PLUGIN_PATH", RPCA_PLUGIN_FOLDER, 1);
  pid_t process = 0;
  int status = -1;
  double peak = 0;
  if (posix_spawnp(&process, "sh", nullptr, nullptr, const_cast<char**>(arguments), environ) == 0) {
    // Polled, because the figure that wait4() gives includes the memory of this process.
    while (waitpid(process, &status, WNOHANG) == 0) {
      peak = std::max(peak, peak_megabytes(process));
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
  }
  if (status != 0) throw std::runtime_error(fmt::format("gst-launch-1.0 could not play {}", file.string()));
  return peak;
}

}  // namespace rpca::bench
