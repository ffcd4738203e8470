#pragma once

#include <ctime>

namespace rpca::bench {

[[nodiscard]] inline double seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

/// The CPU time of the whole process since its construction, less what this thread spends in untimed().
class WorkClock {
 public:
  void untimed(auto&& work) {
    start_ -= seconds(CLOCK_THREAD_CPUTIME_ID);
    work();
    start_ += seconds(CLOCK_THREAD_CPUTIME_ID);
  }

  [[nodiscard]] double elapsed() const { return seconds(CLOCK_PROCESS_CPUTIME_ID) - start_; }

 private:
  double start_ = seconds(CLOCK_PROCESS_CPUTIME_ID);
};

}  // namespace rpca::bench
