#pragma once

#include <filesystem>
#include <string>

namespace rpca::cli {

/// Says how a video file's own structure shows that its end is missing; empty if it does not. Demuxers take such a file
/// for a shorter one and say nothing. Knows MP4 and QuickTime, Matroska and WebM, AVI, MPEG-TS, GIF and bare MJPEG.
[[nodiscard]] std::string find_truncation(const std::filesystem::path& path);

}  // namespace rpca::cli
