#pragma once

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <stop_token>

#include "rpca/engine.hpp"

namespace rpca {

/// An engine's threads: a TBB arena for its frames, and for at most one job that runs beside them.
class Workers {
 public:
  Workers(int threads, Pacing pacing);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Runs `work` on this thread, which meanwhile never picks up a part of the job.
  void run(const std::function<void()>& work);

  void start_job(std::function<void(const std::stop_token&)> job);
  [[nodiscard]] bool job_is_done() const { return done_; }
  /// Helps with the job until it is done, and throws what it threw. Not from within run().
  void finish_job();
  /// Thread-safe.
  void stop_job();
  /// Stops the job and waits for its end, whatever that is. Not from within run().
  void abandon_job();

 private:
  tbb::task_arena arena_;
  tbb::task_group group_;
  bool runs_jobs_at_once_;
  std::atomic<bool> done_ = true;
  std::exception_ptr failure_;
  std::mutex stop_lock_;
  std::stop_source stop_;
};

}  // namespace rpca
