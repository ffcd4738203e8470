#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace rpca::io {

/// Threads that begin jobs in order, so that reading, splitting and writing overlap. Jobs that have not begun when it
/// is destroyed may be dropped. With no threads, a job runs when it is waited for.
template <class Result>
class Worker {
 public:
  explicit Worker(std::size_t threads = 1) {
    while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { run(stop); });
  }

  void push(std::function<Result()> job) {
    if (threads_.empty()) return results_.push_back(std::async(std::launch::deferred, std::move(job)));
    const std::scoped_lock lock{mutex_};
    results_.push_back(jobs_.emplace_back(std::move(job)).get_future());
    wake_.notify_one();
  }

  /// How many results have not been taken.
  [[nodiscard]] std::size_t pending() const { return results_.size(); }
  [[nodiscard]] bool ready() const {
    return !results_.empty() && results_.front().wait_for(std::chrono::seconds{0}) == std::future_status::ready;
  }

  /// Waits for the oldest job, and throws what it threw.
  Result pop() {
    std::future<Result> oldest = std::move(results_.front());
    results_.pop_front();
    return oldest.get();
  }
  /// Forgets the oldest job, which still runs.
  void drop() { results_.pop_front(); }
  /// For all jobs. Their results stay.
  void wait() const {
    for (const std::future<Result>& result : results_) result.wait();
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (wake_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
      std::packaged_task<Result()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::deque<std::future<Result>> results_;
  std::mutex mutex_;  // guards the jobs
  std::deque<std::packaged_task<Result()>> jobs_;
  std::condition_variable_any wake_;
  std::vector<std::jthread> threads_;
};

}  // namespace rpca::io
