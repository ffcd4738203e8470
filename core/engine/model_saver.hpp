#pragma once

#include <future>
#include <limits>
#include <string>

#include "rpca/engine.hpp"

namespace rpca {

/// Writes an engine's model to `save-model` on another thread, when asked and every `save-interval`.
class ModelSaver {
 public:
  explicit ModelSaver(const Settings& settings) : path_{settings.save_model}, interval_{settings.save_interval} {}

  /// See Session::save(). A solve that is under way is waited for.
  [[nodiscard]] std::shared_future<bool> save(const Engine* engine);

  /// Call it before each frame is split. Returns whether it began a save.
  bool save_if_due(const Engine& engine, Pacing pacing, double timestamp);
  /// Why the last periodic save failed, once. Empty if it did not, or is not over.
  [[nodiscard]] std::string take_failure();

 private:
  std::string path_;
  double interval_;
  double last_timestamp_ = std::numeric_limits<double>::quiet_NaN();
  double unsaved_seconds_ = 0;
  std::shared_future<bool> last_;
  std::shared_future<bool> periodic_;  // until its outcome has been reported
};

}  // namespace rpca
