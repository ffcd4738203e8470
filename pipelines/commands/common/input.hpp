#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "io/read/reader.hpp"

namespace rpca::cli {

[[nodiscard]] Flag input_argument(io::ReadOptions& options);
/// --start, --end, --frame-rate, and those for cameras.
[[nodiscard]] std::vector<Flag> input_flags(io::ReadOptions& options);

/// io::open_reader(), which a signal stops and whose warnings go to the console. Never null.
[[nodiscard]] std::unique_ptr<io::Reader> open_input(io::ReadOptions options);
/// A second reader of the same frames, without sound or warnings.
[[nodiscard]] std::unique_ptr<io::Reader> reopen_input(io::ReadOptions options);

/// The first frame at `location`, converted and scaled to `info`.
[[nodiscard]] io::VideoFrame read_picture(const std::string& location, const io::FrameInfo& info);

}  // namespace rpca::cli
