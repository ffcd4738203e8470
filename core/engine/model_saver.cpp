#include "engine/model_saver.hpp"

#include <chrono>
#include <utility>

#include "rpca/model_file.hpp"

namespace rpca {

std::shared_future<bool> ModelSaver::save(const Engine* engine) {
  unsaved_seconds_ = 0;
  // The task takes its arguments by value, so that the window's copy is freed when it ends and not with the future.
  const auto write = [](std::shared_future<bool> earlier, Snapshot snapshot, const std::string& path) {
    if (earlier.valid()) earlier.wait();
    if (!snapshot.samples.empty()) save_model(snapshot, path);
    return !snapshot.samples.empty();
  };
  last_ = std::async(std::launch::async, write, last_,
                     path_.empty() || engine == nullptr ? Snapshot{} : engine->snapshot(), path_);
  return last_;
}

bool ModelSaver::save_if_due(const Engine& engine, Pacing pacing, double timestamp) {
  if (path_.empty() || interval_ == 0) return false;
  if (const double step = timestamp - std::exchange(last_timestamp_, timestamp); step > 0) unsaved_seconds_ += step;
  if (periodic_.valid() || unsaved_seconds_ < interval_) return false;
  // A solve owns the window. On a file one may follow another without a break, but there frames wait for each anyway.
  const bool may_wait = pacing == Pacing::kFile && unsaved_seconds_ >= 2 * interval_;
  if (engine.stats().solving && !may_wait) return false;
  periodic_ = save(&engine);
  return true;
}

std::string ModelSaver::take_failure() {
  if (!periodic_.valid() || periodic_.wait_for(std::chrono::seconds{0}) != std::future_status::ready) return {};
  try {
    std::exchange(periodic_, {}).get();
  } catch (const std::exception& error) {
    return error.what();
  }
  return {};
}

}  // namespace rpca
