#include "parallel/workers.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <utility>

namespace rpca {
namespace {

// TBB complains on standard error when asked for more threads than there are cores.
int usable(int threads) {
  const int cores = tbb::info::default_concurrency();
  return threads == 0 ? cores : std::min(threads, cores);
}

}  // namespace

Workers::Workers(int threads, Pacing pacing)
    : arena_{usable(threads)}, runs_jobs_at_once_{pacing == Pacing::kFile && usable(threads) == 1} {}

Workers::~Workers() { abandon_job(); }

void Workers::run(const std::function<void()>& work) {
  arena_.execute([&] { tbb::this_task_arena::isolate(work); });
}

void Workers::start_job(std::function<void(const std::stop_token&)> job) {
  std::stop_token token;
  {
    const std::scoped_lock lock{stop_lock_};
    stop_ = {};
    token = stop_.get_token();
  }
  done_ = false;
  auto task = [this, job = std::move(job), token] {
    try {
      job(token);
    } catch (...) {
      failure_ = std::current_exception();
    }
    done_ = true;
  };
  if (runs_jobs_at_once_) {
    arena_.execute(task);
  } else {
    arena_.enqueue(group_.defer(std::move(task)));
  }
}

void Workers::finish_job() {
  if (!done_) arena_.execute([&] { group_.wait(); });
  if (done_ && failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::abandon_job() {
  stop_job();
  if (arena_.is_active()) arena_.execute([&] { group_.wait(); });
  if (done_) failure_ = nullptr;
}

void Workers::stop_job() {
  const std::scoped_lock lock{stop_lock_};
  stop_.request_stop();
}

}  // namespace rpca
