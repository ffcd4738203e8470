#include "cli/exit.hpp"

#include <atomic>
#include <cstdlib>

namespace rpca::cli {
namespace {

std::atomic<bool> is_thread_left = false;

}  // namespace

void leave_behind(std::thread thread) {
  thread.detach();
  is_thread_left = true;
}

void exit_if_thread_is_left(int status) {
  if (is_thread_left) std::_Exit(status);
}

}  // namespace rpca::cli
