#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "io/frames/video_frame.hpp"

// FFmpeg reads only the first page of a stack. All of these throw with the cause alone, without the name.
namespace rpca::io {

struct TiffPage {
  std::uint64_t directory = 0;  ///< where it begins; 0 stands for the first
  /// ImageJ gives a large stack only one directory. This counts the pictures that lie in a row after that one's own.
  std::optional<std::uint64_t> in_row{};
};

/// The pages of a file, and what ImageJ's or OME's description says of their order.
struct TiffStack {
  struct Axis {
    std::size_t length = 1;
    std::size_t step = 1;  ///< in pages
  };

  std::vector<TiffPage> pages{TiffPage{}};
  Axis channels{};
  Axis slices{};
  Axis times{};
};

[[nodiscard]] TiffStack read_tiff_stack(const std::filesystem::path& path);

/// Signed or fractional values get `scale`, or without one a scale of their own.
[[nodiscard]] VideoFrame read_tiff(const std::filesystem::path& path, const TiffPage& page,
                                   const std::optional<ValueScale>& scale);
/// The values of a page if they need a scale to be found, and otherwise nothing.
[[nodiscard]] cv::Mat1f read_unscaled_values(const std::filesystem::path& path, const TiffPage& page);

class TiffFile;

/// Writes each frame as a page, with the values that values_of() gives.
class TiffWriter {
 public:
  /// The descriptor must be readable too. Fewer programs read BigTIFF, so it is used only if `duration` seconds of
  /// frames may pass the 4 GB of a plain TIFF, or if that is NaN.
  TiffWriter(int descriptor, double duration);
  TiffWriter(const TiffWriter&) = delete;
  TiffWriter& operator=(const TiffWriter&) = delete;
  ~TiffWriter();

  void write(const VideoFrame& frame);

 private:
  int descriptor_;
  double duration_;
  std::unique_ptr<TiffFile> file_;
};

}  // namespace rpca::io
