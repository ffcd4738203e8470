#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

// All parallel loops. They run in the caller's task arena.
namespace rpca {

/// Calls `task(i)` for each i below `count`.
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
  run_tasks((length + piece - 1) / piece, [&](std::size_t i) { task(i * piece, std::min(piece, length - i * piece)); });
}

/// Calls work(first, end) on bands that cover 0..rows, in parallel where the job is worth a thread's wake-up.
/// `row_cost` is about the number of bytes that one row touches. The bands do depend on the number of threads.
void for_each_band(int rows, std::size_t row_cost, const std::function<void(int first, int end)>& work);

/// Calls both, `other` on another thread if one is free and the `other_cost` in bytes is worth it.
void side_by_side(const std::function<void()>& own, const std::function<void()>& other, std::size_t other_cost);

/// Whether the present arena has more than one thread.
[[nodiscard]] bool has_spare_threads();

}  // namespace rpca
