#pragma once

#include <memory>

#include "media/input.hpp"

namespace rpca::cli {

/// Any file or URI that GStreamer can decode. Commands go through open_input().
[[nodiscard]] std::unique_ptr<Input> open_video(const InputOptions& options);

}  // namespace rpca::cli
