#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "media/input.hpp"

namespace rpca::cli {

/// One frame for each file, or for each page of a single TIFF. Commands go through open_input().
[[nodiscard]] std::unique_ptr<Input> open_images(std::vector<std::filesystem::path> files, const InputOptions& options);

}  // namespace rpca::cli
