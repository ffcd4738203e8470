#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rpca::io {

/// Cuts whole JPEGs out of a stream of bytes. Cameras get the boundaries and headers of MJPEG's parts wrong in many
/// ways, so only the pictures' own markers are followed. Unlike FFmpeg's parser it does not wait for the next picture.
class JpegCutter {
 public:
  void add(std::string_view bytes) { bytes_ += bytes; }
  /// Nothing if it needs more bytes. A picture that breaks off is left out.
  [[nodiscard]] std::optional<std::string> next();

 private:
  std::string bytes_;
  std::size_t at_ = 0;  // how far the picture that `bytes_` begins with was followed; 0 between pictures
};

}  // namespace rpca::io
