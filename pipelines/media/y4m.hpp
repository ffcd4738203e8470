#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "media/input.hpp"
#include "media/writer.hpp"

// YUV4MPEG2, the format of video in pipes. GStreamer's own elements for it know neither grey, more than 8 bits nor
// the range.
namespace rpca::cli {

[[nodiscard]] bool is_y4m_file(const std::filesystem::path& file);

/// A file, a pipe or "-". Commands go through open_input() and open_writer().
[[nodiscard]] std::unique_ptr<Input> open_y4m(const InputOptions& options);
[[nodiscard]] std::unique_ptr<Writer> open_y4m_writer(const std::string& name, FileClaims& claims);

}  // namespace rpca::cli
