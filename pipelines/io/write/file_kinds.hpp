#pragma once

#include <string_view>

#include "io/write/writer.hpp"

namespace rpca::io {

/// How one kind of file is written, in FFmpeg's names.
struct FileKind {
  std::string_view extension;
  const char* muxer;
  const char* encoder;
  const char* options;
  const char* sound_encoder;  ///< null if it holds no sound
  /// What frames of `source` are converted to.
  FrameInfo (*fit)(const FrameInfo& source);
};

/// Null for an unknown extension, and for TIFF, which FFmpeg cannot write with a predictor.
[[nodiscard]] const FileKind* find_file_kind(std::string_view extension, Content content = Content::kScene);

}  // namespace rpca::io
