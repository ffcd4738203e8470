#include "cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace rpca::cli {
namespace {

// timeout(1) and process groups deliver one request twice.
constexpr std::int64_t kSameRequestMilliseconds = 1000;

std::atomic<int> first_signal{0};
std::atomic<std::int64_t> first_time{0};

void on_signal(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t milliseconds = std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
  if (first_signal == 0) {
    first_time = milliseconds;
    first_signal = number;
  } else if (milliseconds - first_time > kSameRequestMilliseconds) {
    std::_Exit(128 + number);
  }
}

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup stays in force

  // A closed pipe or a file size limit then fails the write, which is reported like any other.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
  sigaction(SIGXFSZ, &action, nullptr);
}

int stop_signal() { return first_signal; }

}  // namespace rpca::cli
