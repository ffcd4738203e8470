#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "linalg/block.hpp"

namespace rpca::linalg {

/// Calls `task(i)` for each i below `count`, in the caller's task arena.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

/// Covers [0, length) with calls of `task(first, count)` of at most `piece` each, in parallel when the job's
/// `multiplications` are worth waking a thread for. The pieces never depend on the number of threads.
template <class Task>
void share_out(std::size_t length, std::size_t piece, std::size_t multiplications, const Task& task) {
  constexpr std::size_t kWorthSharing = 1'000'000;
  if (multiplications < kWorthSharing) {
    task(std::size_t{0}, length);
    return;
  }
  run_tasks(divide_up(length, piece), [&](std::size_t i) { task(i * piece, std::min(piece, length - i * piece)); });
}

}  // namespace rpca::linalg
