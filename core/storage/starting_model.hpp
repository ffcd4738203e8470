#pragma once

#include <optional>
#include <string>

#include "rpca/engine.hpp"
#include "rpca/settings.hpp"

// A service names one file for both `load-model` and `save-model`. Nothing about that file may keep it from starting.
namespace rpca {

/// False also if that one file does not exist yet.
[[nodiscard]] bool has_model_to_load(const Settings& settings);

struct StartingModel {
  std::optional<Snapshot> snapshot{};
  std::string warning{};
};

/// What `load-model` holds, if anything. Where that one file cannot be used it is renamed, and the warning says so.
/// Otherwise this throws as load_model() does.
[[nodiscard]] StartingModel load_starting_model(const Settings& settings, const VideoFormat& format);

}  // namespace rpca
