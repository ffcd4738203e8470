#include "cameras.hpp"

#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "../clocks.hpp"
#include "../pipeline.hpp"
#include "cli/signals.hpp"

namespace rpca::bench {
namespace {

constexpr int kHopelessSeconds = 5;

double now() { return seconds(CLOCK_MONOTONIC); }

class Camera {
 public:
  Camera(const Footage& footage, const LiveTrial& trial, int frames, int first)
      : footage_{footage},
        first_{first},
        fps_{trial.fps},
        passages_(frames),
        pipeline_{"appsrc name=camera is-live=true format=time max-bytes=0 min-latency=0 ! " + trial.pipeline},
        source_{GST_APP_SRC(pipeline_.element("camera"))} {
    io::FrameInfo info = footage[0].info();
    info.rate = {fps_, 1};
    gst_app_src_set_caps(source_, caps_of(info).get());
    for (GList* child = GST_BIN_CHILDREN(pipeline_.get()); child != nullptr; child = child->next) {
      GstElement* element = GST_ELEMENT(child->data);
      if (GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SINK)) watch(GST_PAD(element->sinkpads->data));
      if (std::string_view{GST_OBJECT_NAME(element)} == "e") configure(element, trial.settings);
    }
    pipeline_.play();
  }

  /// False if the pipeline is hopelessly behind.
  bool deliver(int index) {
    GstBuffer* frame = share(footage_[first_ + index]);
    if (index == 0) {
      const GstClockTime running = gst_element_get_current_running_time(GST_ELEMENT(source_));
      start_ = GST_CLOCK_TIME_IS_VALID(running) ? running : 0;
    }
    frame->pts = start_ + index * GST_SECOND / fps_;
    frame->duration = GST_SECOND / fps_;
    frame->offset = index;
    passages_[index].sent = now();
    gst_app_src_push_buffer(source_, frame);
    return gst_app_src_get_current_level_buffers(source_) < static_cast<guint64>(kHopelessSeconds * fps_);
  }

  void drain() {
    gst_app_src_end_of_stream(source_);
    while (!pipeline_.ended()) {
      const auto problem = pipeline_.next_problem(std::chrono::seconds{1});
      if (problem && problem->fatal) throw std::runtime_error(problem->text);
    }
  }

  void add_to(LiveResult& result, int first_counted) {
    const std::lock_guard lock{mutex_};
    for (const Passage& passage : std::span{passages_}.subspan(first_counted)) {
      ++result.frames;
      if (passage.sinks == sinks_) {
        result.latencies.push_back(passage.arrived - passage.sent);
      } else {
        ++result.lost;
      }
    }
  }

 private:
  struct Passage {
    double sent = 0;
    double arrived = 0;
    int sinks = 0;
  };

  void watch(GstPad* sink) {
    ++sinks_;
    const auto arrive = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) {
      auto& self = *static_cast<Camera*>(data);
      const std::lock_guard lock{self.mutex_};
      Passage& passage = self.passages_.at(GST_BUFFER_OFFSET(info->data));
      passage.arrived = now();
      ++passage.sinks;
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(sink, GST_PAD_PROBE_TYPE_BUFFER, arrive, this, nullptr);
  }

  const Footage& footage_;
  int first_;
  int fps_;
  int sinks_ = 0;
  GstClockTime start_ = 0;
  std::mutex mutex_;
  std::vector<Passage> passages_;
  Pipeline pipeline_;
  GstAppSrc* source_;
};

}  // namespace

double LiveResult::percentile(double share) const {
  if (latencies.empty()) return std::numeric_limits<double>::infinity();
  return latencies[static_cast<std::size_t>(std::ceil(share * (latencies.size() - 1)))];
}

LiveResult run_live(const Footage& footage, const LiveTrial& trial) {
  const int first_counted = static_cast<int>(trial.settling * trial.fps);
  const int frames = first_counted + static_cast<int>(trial.seconds * trial.fps);
  std::deque<Camera> cameras;
  // Each shows another moment of the footage, so that none finds its frame in the cache.
  for (int i = 0; i < trial.cameras; ++i) cameras.emplace_back(footage, trial, frames, 7 * i);

  const auto start = std::chrono::steady_clock::now();
  const double wall_start = now();
  const WorkClock work;
  bool hopeful = true;
  for (int turn = 0; hopeful && turn < frames * trial.cameras; ++turn) {
    std::this_thread::sleep_until(start + std::chrono::duration<double>{1.0 * turn / trial.cameras / trial.fps});
    if (cli::stop_requested()) throw cli::Interrupted{"interrupted"};
    hopeful = cameras[turn % trial.cameras].deliver(turn / trial.cameras);
  }
  LiveResult result;
  result.cores = work.elapsed() / (now() - wall_start);
  for (Camera& camera : cameras) {
    if (hopeful) camera.drain();
    camera.add_to(result, first_counted);
  }
  std::ranges::sort(result.latencies);
  return result;
}

}  // namespace rpca::bench
