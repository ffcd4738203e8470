#pragma once

#include <memory>
#include <string>

#include "media/writer.hpp"

namespace rpca::cli {

/// Null if the extension is not that of a video container. Commands go through open_writer().
[[nodiscard]] std::unique_ptr<Writer> open_video_writer(const std::string& name, FileClaims& claims, SoundSource sound);

}  // namespace rpca::cli
