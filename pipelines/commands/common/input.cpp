#include "commands/common/input.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "io/frames/convert.hpp"

namespace rpca::cli {
namespace {

constexpr const char* kStoppedEarly = "stopped before the first frame";

std::unique_ptr<io::Reader> open_until_signal(io::ReadOptions& options) {
  options.stop = stop_requested;
  std::unique_ptr<io::Reader> reader = io::open_reader(options);
  if (!reader) throw Interrupted(kStoppedEarly);
  return reader;
}

}  // namespace

Flag input_argument(io::ReadOptions& options) {
  return text_flag("INPUT", "INPUT",
                   "A video file, a folder of images, a pattern such as f%04d.png or '*.jpg', a URI, a camera device, "
                   "or - for Y4M on standard input.",
                   options.location);
}

std::vector<Flag> input_flags(io::ReadOptions& options) {
  return {
      time_flag("start", "Begin at this time: seconds, MM:SS or HH:MM:SS.", options.start),
      time_flag("end", "Stop before this time.", options.end),
      number_flag("frame-rate",
                  "Frames a second, in place of a file's own rate and times. Images count as 25 without it.",
                  options.frame_rate, 1e-5, 1e6),
      text_flag("password-file", "FILE", "Read the camera's password from this file, rather than from RPCA_PASSWORD.",
                options.password_file),
      number_flag("timeout", "Seconds of silence after which a camera or a server counts as lost.", options.timeout,
                  0.5, 3600.0)};
}

std::unique_ptr<io::Reader> open_input(io::ReadOptions options) {
  if (options.end <= options.start) throw UsageError("--end must be later than --start");
  options.warn = warn;
  options.on_back = [](const std::string& name) { say(fmt::format("'{}' is back", name)); };
  return open_until_signal(options);
}

std::unique_ptr<io::Reader> reopen_input(io::ReadOptions options) {
  options.sound = false;
  return open_until_signal(options);
}

io::VideoFrame read_picture(const std::string& location, const io::FrameInfo& info) {
  const std::optional<io::VideoFrame> frame = open_input({.location = location})->next();
  if (!frame) throw Interrupted(kStoppedEarly);
  return convert(*frame, info);
}

}  // namespace rpca::cli
