#include "io/frames/ffmpeg_log.hpp"

#include <cstdarg>
#include <string_view>
#include <utility>

#include "io/frames/libav.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

namespace rpca::io {
namespace {

thread_local LogNotes* listening = nullptr;

void note_header(const char* line) {
  if (av_stristart(line, "WWW-Authenticate:", &line) == 0 || av_stristr(line, "Digest ") == nullptr) return;
  std::string& name = listening->digest;
  name.clear();
  const char* stated = av_stristr(line, "algorithm=");
  if (stated == nullptr) return;
  constexpr std::size_t kLongestName = 20;
  for (const char c : std::string_view{stated}.substr(std::string_view{"algorithm="}.size(), kLongestName)) {
    if (c == ',' || c <= ' ') break;
    if (c != '"') name += static_cast<char>(av_toupper(c));
  }
}

void overhear(void* /*source*/, int /*level*/, const char* format, va_list values) {
  if (listening == nullptr) return;
  const std::string_view text = format;
  listening->lost_packets |= text.starts_with("RTP: missed");
  // Each line of an answer by RTSP, and by HTTP.
  if (text == "line='%s'\n" || text == "header='%s'\n") note_header(va_arg(values, const char*));
}

}  // namespace

void silence_ffmpeg() {
  // Some encoders have logs of their own, which go by the level.
  [[maybe_unused]] static const bool done = (av_log_set_level(AV_LOG_QUIET), av_log_set_callback(overhear), true);
}

LogListener::LogListener(LogNotes& notes) : outer_{std::exchange(listening, &notes)} {}
LogListener::~LogListener() { listening = outer_; }

}  // namespace rpca::io
