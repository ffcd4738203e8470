#include "parallel/tasks.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace rpca {
namespace {

// In bytes touched. Less is hardly worth a wake-up, after which a thread also spins for a while.
constexpr std::size_t kLeastCost = 1 << 20;

}  // namespace

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) {
    task(0);
    return;
  }
  // Isolated, because a cancelled caller would otherwise skip tasks and leave half-made matrices behind.
  tbb::task_group_context context{tbb::task_group_context::isolated};
  tbb::parallel_for(std::size_t{0}, count, task, context);
}

void for_each_band(int rows, std::size_t row_cost, const std::function<void(int first, int end)>& work) {
  const int least_rows = static_cast<int>(kLeastCost / std::max<std::size_t>(row_cost, 1)) + 1;
  if (rows < 2 * least_rows || !has_spare_threads()) {
    work(0, rows);
    return;
  }
  tbb::parallel_for(tbb::blocked_range<int>{0, rows, static_cast<std::size_t>(least_rows)},
                    [&](const tbb::blocked_range<int>& band) { work(band.begin(), band.end()); });
}

void side_by_side(const std::function<void()>& own, const std::function<void()>& other, std::size_t other_cost) {
  if (other_cost < 2 * kLeastCost || !has_spare_threads()) {
    own();
    other();
    return;
  }
  tbb::parallel_invoke(other, own);
}

bool has_spare_threads() { return tbb::this_task_arena::max_concurrency() > 1; }

}  // namespace rpca
