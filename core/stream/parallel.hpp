#pragma once

#include <cstddef>
#include <functional>

namespace rpca {

/// Calls work(first, end) on bands that cover 0..rows, in parallel where the job is worth a thread's wake-up.
/// `row_cost` is about the number of bytes that one row touches.
void for_each_band(int rows, std::size_t row_cost, const std::function<void(int first, int end)>& work);

/// Calls both, `other` on another thread if one is free.
void side_by_side(const std::function<void()>& own, const std::function<void()>& other);

/// Whether the present arena has more than one thread.
[[nodiscard]] bool has_spare_threads();

}  // namespace rpca
