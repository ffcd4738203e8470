#pragma once

#include <filesystem>
#include <string>

namespace rpca::cli {

/// Says how a video file's own structure shows that its end is missing; empty if it does not. Demuxers take such a file
/// for a shorter one and say nothing. Knows MP4, Matroska, AVI, ASF, FLV, Ogg, MPEG-TS, GIF and bare MJPEG.
/// Throws DamagedInput if it finds the structure broken on the way.
[[nodiscard]] std::string find_truncation(const std::filesystem::path& path);

}  // namespace rpca::cli
