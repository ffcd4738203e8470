#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "cli/console.hpp"
#include "cli/exit.hpp"
#include "cli/signals.hpp"

namespace rpca::cli {

/// What happens when a receiver falls far behind.
enum class Backlog : std::uint8_t {
  kDropOldest,  ///< for a camera, which does not wait
  kWait,        ///< until a signal asks the program to stop
};

/// Messages on their way to a receiver that may be slow or stuck: a pipe, a hook, a broker. A thread delivers them. It
/// is left behind if it does not come back in time, so it must own whatever it uses.
template <class Message>
class Outbox {
 public:
  using Clock = std::chrono::steady_clock;

  /// The thread's end of it.
  class Queue {
   public:
    /// Nothing if `patience` runs out first, or once it is drained.
    [[nodiscard]] std::optional<Message> take(Clock::duration patience = std::chrono::hours{1'000'000}) {
      std::unique_lock lock{mutex_};
      changed_.wait_for(lock, patience, [this] { return closed_ || !messages_.empty(); });
      if (messages_.empty()) return std::nullopt;
      std::optional<Message> oldest{std::move(messages_.front())};
      messages_.pop_front();
      changed_.notify_all();
      return oldest;
    }

    /// Whether no more messages will come.
    [[nodiscard]] bool drained() const {
      const std::scoped_lock lock{mutex_};
      return closed_ && messages_.empty();
    }

    /// Whether nobody waits for the thread any longer, so that it should return at once.
    [[nodiscard]] bool abandoned() const {
      const std::scoped_lock lock{mutex_};
      return abandoned_;
    }

   private:
    friend Outbox;

    mutable std::mutex mutex_;  // guards all
    std::condition_variable changed_;
    std::deque<Message> messages_;
    bool closed_ = false;
    bool abandoned_ = false;
    bool returned_ = false;
    std::exception_ptr failure_;
  };

  static constexpr std::size_t kCapacity = 4096;

  /// `receiver` names it in warnings. `deliver` runs on the thread, and returns when the queue is drained.
  Outbox(std::string receiver, Backlog backlog, std::function<void(Queue&)> deliver)
      : receiver_{std::move(receiver)},
        backlog_{backlog},
        thread_{[queue = queue_, deliver = std::move(deliver)] { run(*queue, deliver); }} {}
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox() { wait_for_thread(); }

  /// One thread at a time may post.
  void post(Message message) {
    std::unique_lock lock{queue_->mutex_};
    std::deque<Message>& messages = queue_->messages_;
    while (messages.size() >= kCapacity && waits() && !queue_->returned_) queue_->changed_.wait_for(lock, kGlance);
    if (messages.empty()) dropping_ = false;
    const bool full = messages.size() >= kCapacity;
    if (full) messages.pop_front();
    messages.push_back(std::move(message));
    queue_->changed_.notify_all();
    lock.unlock();
    if (full && !std::exchange(dropping_, true)) warn(receiver_ + " is far behind, so it misses the oldest events");
  }

  /// Throws what `deliver` threw, if it did.
  void check() const {
    const std::scoped_lock lock{queue_->mutex_};
    if (queue_->failure_) std::rethrow_exception(queue_->failure_);
  }

  /// Nothing more is posted. The few seconds that the rest may take count from here.
  void close() {
    const std::scoped_lock lock{queue_->mutex_};
    if (!std::exchange(queue_->closed_, true)) deadline_ = Clock::now() + kGrace;
    queue_->changed_.notify_all();
  }

  /// Closes, waits and checks. Returns whether all was delivered, and warns if not.
  bool finish() {
    wait_for_thread();
    check();
    return !queue_->abandoned();
  }

 private:
  static constexpr std::chrono::seconds kGrace{3};
  static constexpr std::chrono::milliseconds kGlance{50};  // a signal wakes nobody
  static constexpr std::chrono::milliseconds kLastCall{500};

  static void run(Queue& queue, const std::function<void(Queue&)>& deliver) {
    std::exception_ptr failure;
    try {
      deliver(queue);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock{queue.mutex_};
    queue.failure_ = failure;
    queue.returned_ = true;
    queue.changed_.notify_all();
  }

  [[nodiscard]] bool waits() const { return backlog_ == Backlog::kWait && !stop_requested(); }

  void wait_for_thread() {
    if (!thread_.joinable()) return;
    close();
    std::unique_lock lock{queue_->mutex_};
    const auto returned = [this] { return queue_->returned_; };
    while (waits() && !queue_->changed_.wait_for(lock, kGlance, returned)) deadline_ = Clock::now() + kGrace;
    const bool late = queue_->abandoned_ = !queue_->changed_.wait_until(lock, deadline_, returned);
    queue_->messages_.clear();
    const bool stuck = !queue_->changed_.wait_for(lock, kLastCall, returned);
    lock.unlock();
    stuck ? leave_behind(std::move(thread_)) : thread_.join();
    if (late) warn(receiver_ + " did not take the last events");
  }

  std::string receiver_;
  Backlog backlog_;
  bool dropping_ = false;
  Clock::time_point deadline_;
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::thread thread_;
};

}  // namespace rpca::cli
