#include "commands/common/input.hpp"

#include <fmt/core.h>

#include <charconv>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "io/feed/feeder.hpp"

namespace rpca::cli {
namespace {

Flag size_flag(io::ReadOptions& options) {
  const auto set = [&options](const std::string& text) {
    const char* end = text.data() + text.size();
    const char* cross = std::from_chars(text.data(), end, options.width).ptr;
    if (*cross != 'x' || std::from_chars(cross + 1, end, options.height).ptr != end || options.width < 1 ||
        options.height < 1) {
      throw std::invalid_argument(fmt::format("--size takes a width and a height, such as 1280x720, not '{}'", text));
    }
  };
  return {"size", "WxH", "The size to ask of a V4L2 camera, such as 1280x720.", set};
}

}  // namespace

Flag input_argument(io::ReadOptions& options) {
  Flag flag = text_flag("INPUT", "INPUT",
                        "A video file, a folder of videos or of images, a pattern such as f%04d.png or '*.mp4', a .txt "
                        "file that lists videos, a URI, a camera device, "
                        "or - for Y4M on standard input. Several videos are one timeline.",
                        options.location);
  flag.repeats = true;
  flag.set = [&options, set_first = flag.set](const std::string& text) {
    if (options.location.empty() || text.empty()) return set_first(text);
    // Said without the word, which may be a password.
    if (options.location.find("://") != std::string::npos)
      throw std::invalid_argument("there are too many arguments; an address must be the only INPUT");
    options.more_locations.push_back(text);
  };
  return flag;
}

std::vector<Flag> input_flags(io::ReadOptions& options) {
  Flag password = text_flag("password", "TEXT", "", options.password);
  password.is_secret = true;
  return {
      time_flag("start", "Begin at this time: seconds, MM:SS or HH:MM:SS.", options.start),
      time_flag("end", "Stop before this time.", options.end),
      number_flag("frame-rate",
                  "Frames a second, in place of a file's own rate and times. Images count as 25 without it. It is also "
                  "the rate to ask of a V4L2 camera, and to poll a snapshot address at.",
                  options.frame_rate, 1e-5, 1e6),
      number_flag("channel", "The channel to take from a TIFF hyperstack, counting from 1.", options.channel, 1,
                  1'000'000),
      number_flag("slice", "The same for its slices, if it has times too.", options.slice, 1, 1'000'000),
      size_flag(options),
      password,
      text_flag("password-file", "FILE", "Read the camera's password from this file, rather than from RPCA_PASSWORD.",
                options.password_file),
      text_flag("certificate", "FILE",
                "For https:// and rtsps://, trust this PEM certificate, the camera's own or its authority's, in place "
                "of the system's.",
                options.certificate),
      text_flag("certificate-name", "NAME",
                "The name that the certificate is made out to, if that is not the address's host.",
                options.certificate_name),
      number_flag("timeout", "Seconds of silence after which a camera or a server counts as lost.", options.timeout,
                  0.5, 3600.0)};
}

io::ReadOptions for_console(io::ReadOptions options) {
  if (options.end <= options.start) throw UsageError("--end must be later than --start");
  options.stop = stop_requested;
  options.warn = warn;
  options.on_back = [also = options.on_back](const std::string& name) {
    say(fmt::format("'{}' is back", name));
    also(name);
  };
  return options;
}

std::unique_ptr<io::Reader> open_input(const io::ReadOptions& options) {
  std::unique_ptr<io::Reader> reader = io::open_reader(for_console(options));
  if (!reader) throw io::Stopped{};
  return reader;
}

io::VideoFrame read_picture(const std::string& location, const io::FrameInfo& info) {
  return io::read_picture(for_console({.location = location}), info);
}

}  // namespace rpca::cli
