#pragma once

#include <gst/gst.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "plugins/pusher.hpp"

namespace rpca::gst {

/// Feeds the branch after a source pad through a queue and a thread of its own.
///
/// From a file, the queue is as short as keeps both sides busy, and a slow branch slows the stream. It grows only where
/// waiting would hang: when its sink has been stuck for a while and a sibling has run dry, as when a display prerolls
/// beside an encoder that wants fifty frames first. `multiqueue` grows whenever a sibling is merely faster, so beside
/// any encoder it would fill to its limit.
///
/// From a live source nobody waits: a slow branch loses its own oldest frames, and its siblings get all of theirs.
/// Deadlines move by the length of a branch's longest stall, so that one loses nothing which keeps pace but lags, as a
/// raw branch does at a muxer that waits for an encoder.
class QueuedPusher final : public Pusher {
 public:
  /// What the pushers of one element share. No other lock is taken, and nothing is pushed, while `mutex` is held.
  struct Group {
    std::mutex mutex;
    std::condition_variable progress;
    std::vector<const QueuedPusher*> members;
  };

  /// Takes over the pad's activation. The pad must be inactive again before this is destroyed.
  QueuedPusher(GstElement* element, GstPad* pad, std::shared_ptr<Group> group);

  std::optional<GstFlowReturn> make_room(std::size_t bytes, std::vector<BufferPtr>& dropped) override;
  GstFlowReturn send(BufferPtr frame, std::optional<WallClock::time_point> deadline) override;
  bool send(EventPtr event) override;
  void renew() override;
  [[nodiscard]] bool queued() const override { return true; }

 private:
  struct Item {
    BufferPtr frame;
    EventPtr event;
    std::optional<WallClock::time_point> deadline;
    std::uint64_t epoch = 0;
  };

  bool start();
  void interrupt();
  /// Empties the queue while the thread is at rest.
  void discard(bool keep_sticky_events);
  void push_next();
  void push_event(EventPtr event, GstFlowReturn unreported_flow);

  // With the group's mutex held.
  void begin_epoch();
  void drop_overdue(std::size_t bytes, std::vector<BufferPtr>& dropped);
  [[nodiscard]] std::deque<Item>::iterator oldest_frame();
  [[nodiscard]] bool ended() const { return flow_ <= GST_FLOW_EOS; }
  [[nodiscard]] bool starves_a_sibling() const;
  GstFlowReturn report_flow();

  GstElement* element_;
  GstPad* pad_;
  std::shared_ptr<Group> group_;

  // Guarded by the group's mutex.
  std::condition_variable filled_;
  std::deque<Item> items_;
  std::size_t frames_ = 0;
  std::size_t grown_depth_ = 0;
  bool flushing_ = true;
  bool wanted_ = false;  ///< whether the pad was linked when the last frame was made
  bool discont_ = false;
  bool warned_ = false;
  std::optional<WallClock::time_point> pushing_since_;
  WallClock::duration longest_push_{};  ///< since the queue was last empty
  /// Downstream's last answer. One to a frame of an earlier epoch was about another segment or another peer.
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool flow_reported_ = false;
  std::uint64_t epoch_ = 0;
};

}  // namespace rpca::gst
