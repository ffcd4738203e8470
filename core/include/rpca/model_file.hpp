#pragma once

#include <filesystem>

#include "rpca/api.hpp"
#include "rpca/engine.hpp"
#include "rpca/format.hpp"

namespace rpca {

/// Writes `snapshot` in the format that docs/model-file.md describes. Whatever happens meanwhile, a power cut included,
/// `path` holds either the earlier file or the whole new one. It waits for the disk, so keep it off a live thread.
/// Throws std::invalid_argument for a snapshot without samples, and std::runtime_error naming the path and the cause if
/// the file cannot be written or if `path` holds something other than a model.
RPCA_API void save_model(const Snapshot& snapshot, const std::filesystem::path& path);

/// Reads a model for a video of `format`. Throws std::runtime_error naming the path and the cause if the file is
/// unreadable, damaged, from a later release, or made for another size, pixel format or range.
[[nodiscard]] RPCA_API Snapshot load_model(const std::filesystem::path& path, const VideoFormat& format);

}  // namespace rpca
