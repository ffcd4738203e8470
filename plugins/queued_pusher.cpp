#include "plugins/queued_pusher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "plugins/debug.hpp"
#include "plugins/messages.hpp"
#include "rpca/memory.hpp"

namespace rpca::gst {
namespace {

/// A push that takes longer than this is waiting for something, not working.
constexpr std::chrono::milliseconds kStuck{250};

/// Small frames queue a few deep, so that the threads need not take turns on each.
std::size_t usual_depth(std::size_t frame_bytes) { return std::clamp<std::size_t>((2 << 20) / frame_bytes, 1, 8); }

/// x264enc holds about fifty frames by default, and one more for each further thread.
std::size_t greatest_depth(std::size_t frame_bytes) {
  return std::clamp<std::size_t>(machine_memory() / 8 / frame_bytes, usual_depth(frame_bytes), 200);
}

}  // namespace

QueuedPusher::QueuedPusher(GstElement* element, GstPad* pad, std::shared_ptr<Group> group)
    : element_{element}, pad_{pad}, group_{std::move(group)} {
  group_->members.push_back(this);
  const auto activate = [](GstPad* pad, GstObject* /*parent*/, GstPadMode mode, gboolean active) noexcept -> gboolean {
    auto& self = *static_cast<QueuedPusher*>(pad->activatemodedata);
    if (mode != GST_PAD_MODE_PUSH) return FALSE;
    if (active) {
      self.discard(false);
      return self.start();
    }
    self.interrupt();
    const gboolean stopped = gst_pad_stop_task(pad);
    self.discard(false);
    return stopped;
  };
  gst_pad_set_activatemode_function_full(pad, activate, this, nullptr);
}

bool QueuedPusher::start() {
  {
    const std::lock_guard lock{group_->mutex};
    flushing_ = false;
    begin_epoch();
  }
  return gst_pad_start_task(
      pad_, [](gpointer self) noexcept { static_cast<QueuedPusher*>(self)->push_next(); }, this, nullptr);
}

void QueuedPusher::interrupt() {
  const std::lock_guard lock{group_->mutex};
  flushing_ = true;
  filled_.notify_one();
  group_->progress.notify_all();
}

void QueuedPusher::discard(bool keep_sticky_events) {
  std::unique_lock lock{group_->mutex};
  const std::deque<Item> items = std::exchange(items_, {});
  frames_ = 0;
  discont_ = false;
  if (!keep_sticky_events) {
    grown_depth_ = 0;
    warned_ = false;
    return;
  }
  lock.unlock();
  for (const Item& item : items) {
    if (item.event && outlives_flush(item.event.get())) gst_pad_store_sticky_event(pad_, item.event.get());
  }
}

void QueuedPusher::begin_epoch() {
  ++epoch_;
  flow_ = GST_FLOW_OK;
  flow_reported_ = false;
}

void QueuedPusher::renew() {
  const std::lock_guard lock{group_->mutex};
  begin_epoch();
}

GstFlowReturn QueuedPusher::report_flow() {
  if (flushing_) return GST_FLOW_FLUSHING;
  flow_reported_ = ended();
  return flow_;
}

std::deque<QueuedPusher::Item>::iterator QueuedPusher::oldest_frame() {
  return std::ranges::find_if(items_, [](const Item& item) { return item.frame != nullptr; });
}

void QueuedPusher::drop_overdue(std::size_t bytes, std::vector<BufferPtr>& dropped) {
  const auto now = WallClock::now();
  const auto grace = std::max(longest_push_, now - pushing_since_.value_or(now));
  while (frames_ > 0) {
    const auto oldest = oldest_frame();
    if (!oldest->deadline || now < *oldest->deadline) return;
    if (now < *oldest->deadline + grace && frames_ < greatest_depth(bytes)) return;
    GST_DEBUG_OBJECT(pad_, "dropping the frame at %" GST_TIME_FORMAT ", which has waited too long for downstream",
                     GST_TIME_ARGS(oldest->frame->pts));
    dropped.push_back(std::move(oldest->frame));
    items_.erase(oldest);
    --frames_;
    discont_ = true;
  }
}

bool QueuedPusher::starves_a_sibling() const {
  return std::ranges::any_of(group_->members, [](const QueuedPusher* other) {
    return other->wanted_ && other->flow_ == GST_FLOW_OK && other->items_.empty() && !other->pushing_since_;
  });
}

std::optional<GstFlowReturn> QueuedPusher::make_room(std::size_t bytes, std::vector<BufferPtr>& dropped) {
  const bool linked = gst_pad_is_linked(pad_);
  std::unique_lock lock{group_->mutex};
  wanted_ = linked;
  while (true) {
    if (!linked && !flushing_) return GST_FLOW_NOT_LINKED;
    if (flushing_ || ended()) return report_flow();
    drop_overdue(bytes, dropped);
    if (frames_ < std::max(usual_depth(bytes), grown_depth_)) return std::nullopt;

    const bool full = frames_ >= greatest_depth(bytes);
    const auto deadline = oldest_frame()->deadline;
    if (deadline && !full) return std::nullopt;
    const auto now = WallClock::now();
    const auto stuck_at = pushing_since_.value_or(now) + kStuck;
    if (deadline || now < stuck_at) {
      group_->progress.wait_until(lock, deadline.value_or(stuck_at));
    } else if (!starves_a_sibling() || (full && warned_)) {
      group_->progress.wait(lock);
    } else if (!full) {
      grown_depth_ = frames_ + 1;
      GST_DEBUG_OBJECT(pad_, "downstream is stuck and another pad has run dry: queueing %zu frames", grown_depth_);
    } else {
      warned_ = true;
      const std::string text = fmt::format(
          "{} frames are waiting on the pad '{}', so the other pads wait too; "
          "if another branch holds back more than that, lower its latency",
          frames_, GST_PAD_NAME(pad_));
      lock.unlock();
      post_warning(element_, text);
      lock.lock();
    }
  }
}

GstFlowReturn QueuedPusher::send(BufferPtr frame, std::optional<WallClock::time_point> deadline) {
  std::unique_lock lock{group_->mutex};
  if (!flushing_) {
    items_.push_back({std::move(frame), nullptr, deadline, epoch_});
    ++frames_;
  }
  const GstFlowReturn flow = report_flow();
  lock.unlock();
  filled_.notify_one();
  return flow;
}

bool QueuedPusher::send(EventPtr event) {
  const GstEventType type = event->type;
  if (type == GST_EVENT_FLUSH_START) {
    // No waiting for the thread yet: what blocks it may be released only by a sibling's flush.
    interrupt();
    return gst_pad_push_event(pad_, event.release());
  }
  if (type == GST_EVENT_FLUSH_STOP) {
    interrupt();
    gst_pad_pause_task(pad_);
    const bool pushed = gst_pad_push_event(pad_, event.release());
    discard(true);
    // A flush may race with stopping the element, and must not leave a thread behind on an inactive pad.
    if (gst_pad_is_active(pad_)) start();
    return pushed;
  }
  const std::lock_guard lock{group_->mutex};
  if (flow_ >= GST_FLOW_EOS && (type == GST_EVENT_SEGMENT || type == GST_EVENT_STREAM_START)) begin_epoch();
  items_.push_back({nullptr, std::move(event), std::nullopt, epoch_});
  filled_.notify_one();
  return true;
}

void QueuedPusher::push_next() {
  std::unique_lock lock{group_->mutex};
  filled_.wait(lock, [&] { return flushing_ || !items_.empty(); });
  if (flushing_) {
    lock.unlock();
    gst_pad_pause_task(pad_);
    return;
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  if (item.frame) {
    --frames_;
    if (std::exchange(discont_, false)) GST_BUFFER_FLAG_SET(item.frame.get(), GST_BUFFER_FLAG_DISCONT);
  }
  pushing_since_ = WallClock::now();
  const GstFlowReturn unreported_flow = flow_reported_ ? GST_FLOW_OK : flow_;
  lock.unlock();
  group_->progress.notify_all();

  std::optional<GstFlowReturn> flow;
  if (item.frame) {
    flow = gst_pad_push(pad_, item.frame.release());
  } else {
    push_event(std::move(item.event), unreported_flow);
  }

  lock.lock();
  longest_push_ = frames_ == 0 ? WallClock::duration{} : std::max(longest_push_, WallClock::now() - *pushing_since_);
  pushing_since_.reset();
  if (flow && item.epoch == epoch_ && !ended() && std::exchange(flow_, *flow) != *flow) {
    GST_DEBUG_OBJECT(pad_, "downstream now answers %s", gst_flow_get_name(flow_));
  }
  lock.unlock();
  group_->progress.notify_all();
}

void QueuedPusher::push_event(EventPtr event, GstFlowReturn unreported_flow) {
  // No later frame will carry this failure upstream.
  if (unreported_flow < GST_FLOW_EOS && (event->type == GST_EVENT_EOS || event->type == GST_EVENT_SEGMENT_DONE)) {
    post_flow_error(element_, unreported_flow);
  }
  gst_pad_push_event(pad_, event.release());
}

}  // namespace rpca::gst
