#include "cli/console.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <mutex>

#include "cli/command.hpp"
#include "io/read/address.hpp"

namespace rpca::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
constexpr std::chrono::milliseconds kRedrawInterval{200};
constexpr int kBarWidth = 20;
constexpr int kLongestWaitMilliseconds = 1000;

// Replaces the progress line, if there is one.
void print(std::string_view text, bool is_progress) {
  static std::mutex mutex;
  static bool progress_shown = false;
  const std::scoped_lock lock{mutex};
  // A reader that has stopped taking messages must not stop the work, so it loses them.
  static bool stalled = false;
  pollfd room{STDERR_FILENO, POLLOUT, 0};
  stalled = poll(&room, 1, stalled ? 0 : kLongestWaitMilliseconds) == 0;
  if (stalled) return;
  const std::string line = fmt::format("{}{}", progress_shown ? kEraseLine : "", text);
  static_cast<void>(std::fputs(line.c_str(), stderr));
  progress_shown = is_progress;
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string clock_text(double seconds) {
  const std::int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void say(std::string_view text) {
  std::string line = program_name() + ": ";
  for (const char c : io::hide_passwords(text)) {
    const auto byte = static_cast<unsigned char>(c);
    line += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string{c};
  }
  print(line + '\n', false);
}

void warn(std::string_view text) { say(fmt::format("warning: {}", text)); }

Progress::Progress() : terminal_{isatty(STDERR_FILENO) == 1} {}

Progress::~Progress() { print("", false); }

bool Progress::due() const { return terminal_ && Clock::now() >= next_draw_; }

void Progress::show(std::string_view text) {
  if (!due()) return;
  next_draw_ = Clock::now() + kRedrawInterval;
  print(text.substr(0, terminal_width() - 1), true);
}

void Progress::show_frames(std::string_view activity, std::int64_t frames, double fraction) {
  if (!due()) return;
  const double elapsed = std::max(std::chrono::duration<double>(Clock::now() - start_).count(), 1e-3);
  const std::string rate = fmt::format("{} frames  {:.0f} fps", frames, static_cast<double>(frames) / elapsed);
  if (!(fraction > 0)) {
    show(fmt::format("{}  {}", activity, rate));
    return;
  }
  fraction = std::min(fraction, 1.0);
  const std::string bar(static_cast<std::size_t>(fraction * kBarWidth), '#');
  show(fmt::format("{} [{:{}}] {:3.0f}%  {}  {} left", activity, bar, kBarWidth, 100 * fraction, rate,
                   clock_text(elapsed * (1 - fraction) / fraction)));
}

}  // namespace rpca::cli
