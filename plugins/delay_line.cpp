#include "plugins/delay_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>
#include <utility>

#include "plugins/video.hpp"
#include "rpca/memory.hpp"

namespace rpca::gst {
namespace {

/// Containers round timestamps to the millisecond. That must not hold a frame for one more.
constexpr double kRounding = 0.0011;

double span_to_hold(double lookahead) { return std::max(lookahead - kRounding, lookahead / 2); }

}  // namespace

double longest_delay(double lookahead, double interval) {
  return std::ceil(span_to_hold(lookahead) / interval) * interval;
}

void DelayLine::check_memory(const GstVideoInfo& info, double interval, double lookahead) const {
  if (frames_ == 0) return;
  // Either the frame rate or the timestamps may be wrong, so both must say that the frames will not fit.
  const double measured = (elapsed_ - items_.front().elapsed) / frames_;
  const double frames = std::max(lookahead / std::max(interval, measured), frames_ + 1.0);
  const double needed = frames * info.size;
  const double allowed = machine_memory() / 2.0;
  if (needed <= allowed) return;
  throw std::invalid_argument(fmt::format(
      "lookahead={} holds {:.0f} frames of {}x{}, which take {:.1f} GB, and at most {:.1f} GB (half of the memory) may "
      "be used; lower lookahead or scale the video down",
      lookahead, frames, info.width, info.height, needed / 1e9, allowed / 1e9));
}

void DelayLine::hold(GstBuffer* frame, GstCaps* caps, const GstVideoInfo& info, double time, double interval,
                     double lookahead) {
  const double step = time - std::exchange(last_time_, time);
  elapsed_ += step > 0 ? step : interval;
  check_memory(info, interval, lookahead);

  if (!pool_) pool_ = make_pool(caps, info);
  GstBuffer* acquired = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &acquired, nullptr) != GST_FLOW_OK) throw std::bad_alloc{};
  BufferPtr copy{acquired};
  copy_frame(video_format(info), MappedFrame{frame, info, GST_MAP_READ}.view(),
             MappedFrame{acquired, info, GST_MAP_WRITE}.view());
  copy_metadata(frame, acquired);
  items_.push_back({std::move(copy), nullptr, time, elapsed_});
  ++frames_;
}

std::optional<DelayLine::Item> DelayLine::release(double lookahead) {
  if (items_.empty()) return std::nullopt;
  if (items_.front().frame) {
    if (elapsed_ - items_.front().elapsed < span_to_hold(lookahead)) return std::nullopt;
    --frames_;
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

}  // namespace rpca::gst
