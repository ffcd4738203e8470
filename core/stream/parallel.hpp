#pragma once

#include <cstddef>
#include <functional>

namespace rpca {

/// Calls work(first, end) on bands that cover 0..rows, in parallel where the job is worth a thread's wake-up.
/// `row_cost` is about the number of bytes that one row touches.
void for_each_band(int rows, std::size_t row_cost, const std::function<void(int first, int end)>& work);

}  // namespace rpca
