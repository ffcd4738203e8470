#include "linalg/parallel.hpp"

#include <tbb/parallel_for.h>

namespace rpca::linalg {

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) {
    task(0);
    return;
  }
  // Isolated, because a cancelled caller would otherwise skip tasks and leave half-made matrices behind.
  tbb::task_group_context context{tbb::task_group_context::isolated};
  tbb::parallel_for(std::size_t{0}, count, task, context);
}

}  // namespace rpca::linalg
