#include "io/read/inbox.hpp"

#include <algorithm>
#include <utility>

namespace rpca::io {

void Inbox::put(Item item) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  const std::scoped_lock lock{mutex_};
  bytes_ += item.packet->size;
  items_.push_back(std::move(item));
  for (; bytes_ > kMostBytes && items_.size() > 1; items_.pop_front()) {
    bytes_ -= items_.front().packet->size;
    overflowed_ = true;
  }
  arrived_.notify_one();
}

void Inbox::close(std::exception_ptr fault) {
  const std::scoped_lock lock{mutex_};
  fault_ = std::move(fault);
}

std::optional<Inbox::Item> Inbox::take(std::chrono::milliseconds patience) {
  using namespace std::chrono_literals;
  // What piles up in a stall of the network comes all at once, so lateness goes by the wait and not by the count.
  constexpr auto kLongestWait = 3s;
  constexpr std::size_t kLeastBacklog = 10;
  const auto give_up = Clock::now() + patience;
  std::unique_lock lock{mutex_};
  while (items_.empty() || (!items_.front().is_timed && !spread_burst())) {
    if (items_.empty() && fault_) std::rethrow_exception(fault_);
    if (Clock::now() >= give_up) return std::nullopt;
    arrived_.wait_until(lock, items_.empty() ? give_up : Clock::now() + 5ms);
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  bytes_ -= item.packet->size;
  const bool behind = items_.size() >= kLeastBacklog && Clock::now() - item.arrival > kLongestWait;
  item.is_late = behind || (!item.is_sound && std::exchange(overflowed_, false));
  return item;
}

bool Inbox::spread_burst() {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds kLongestBurst{1};
  const Seconds together{std::clamp(usual_step_ / 2, 0.002, 0.06)};
  const Clock::time_point first = items_.front().arrival;
  std::size_t count = 1;
  while (count < items_.size() && items_[count].arrival - items_[count - 1].arrival < together &&
         items_[count].arrival - first < kLongestBurst) {
    ++count;
  }
  const Item& last = items_[count - 1];
  if (count == items_.size() && Clock::now() - last.arrival < together) return false;

  const double step = spread_until_ ? (last.time - *spread_until_) / static_cast<double>(count) : usual_step_;
  spread_until_ = last.time;
  for (std::size_t i = 0; i < count; ++i) {
    items_[i].time = *spread_until_ - step * static_cast<double>(count - 1 - i);
    items_[i].is_timed = true;
    usual_step_ += 0.1 * (std::min(step, kLongestBurst.count()) - usual_step_);
  }
  return true;
}

}  // namespace rpca::io
