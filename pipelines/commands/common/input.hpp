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

/// `options`, so that a signal stops the input and its warnings go to the console.
[[nodiscard]] io::ReadOptions for_console(io::ReadOptions options);
/// io::open_reader() with those. Never null.
[[nodiscard]] std::unique_ptr<io::Reader> open_input(const io::ReadOptions& options);

/// The first frame at `location`, converted and scaled to `info`.
[[nodiscard]] io::VideoFrame read_picture(const std::string& location, const io::FrameInfo& info);

}  // namespace rpca::cli
