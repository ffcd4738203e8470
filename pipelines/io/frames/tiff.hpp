#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "io/frames/video_frame.hpp"

// FFmpeg reads only the first page of a stack. All of these throw with the cause alone, without the name.
namespace rpca::io {

/// Where each page of a stack begins. 0 stands for the first.
[[nodiscard]] std::vector<std::uint64_t> tiff_pages(const std::filesystem::path& path);
[[nodiscard]] VideoFrame read_tiff(const std::filesystem::path& path, std::uint64_t page);
void write_tiff(int descriptor, const VideoFrame& frame);

}  // namespace rpca::io
