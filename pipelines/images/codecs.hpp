#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <opencv2/core.hpp>
#include <vector>

// Picture files, through their own libraries: GStreamer's encoders have no 16-bit colour, and OpenCV's take longer to
// load than a short job takes to run. All of these throw std::runtime_error with the cause alone, without the name.
namespace rpca::cli {

struct Image {
  cv::Mat pixels;  ///< grey or RGB, 8 or 16 bits
  GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY;
};

[[nodiscard]] Image read_png(std::FILE* file);
void write_png(std::FILE* file, const cv::Mat& pixels);

[[nodiscard]] Image read_jpeg(std::FILE* file);
/// Cuts 16 bits to 8.
void write_jpeg(std::FILE* file, const cv::Mat& pixels);

/// Where each page of a stack begins. 0 stands for the first.
[[nodiscard]] std::vector<std::uint64_t> tiff_pages(const std::filesystem::path& path);
[[nodiscard]] Image read_tiff(const std::filesystem::path& path, std::uint64_t page);
void write_tiff(std::FILE* file, const cv::Mat& pixels);

/// Uninitialised. Refuses a size past the engine's limits before it takes the memory.
[[nodiscard]] cv::Mat new_image(std::int64_t width, std::int64_t height, int type);

}  // namespace rpca::cli
