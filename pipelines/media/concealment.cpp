#include "media/concealment.hpp"

#include <gst/video/video.h>

#include <cstdarg>
#include <map>
#include <mutex>
#include <string_view>

#include "media/deep_decoder.hpp"
#include "media/libav.hpp"
#include "media/probes.hpp"

namespace rpca::cli {
namespace {

// FFmpeg has one log for the whole process.
std::mutex watches_mutex;
std::map<const void*, std::atomic<bool>*> watches;  // by element, which is the `opaque` of its codec's context

void read_log(void* source, int level, const char* format, va_list) {
  if (level > AV_LOG_INFO || source == nullptr || *static_cast<const AVClass**>(source) != LIBAV(avcodec_get_class)())
    return;
  const std::string_view text = format;
  if (!text.starts_with("concealing") && text.find("CRC mismatch") == std::string_view::npos) return;
  const std::scoped_lock lock{watches_mutex};
  if (const auto watch = watches.find(static_cast<AVCodecContext*>(source)->opaque); watch != watches.end()) {
    *watch->second = true;
  }
}

}  // namespace

ConcealmentWatch::~ConcealmentWatch() {
  const std::scoped_lock lock{watches_mutex};
  std::erase_if(watches, [this](const auto& watch) { return watch.second == &happened_; });
}

void ConcealmentWatch::attach(GstElement* element) {
  const std::string_view name = factory_name(element);
  if (!GST_IS_VIDEO_DECODER(element) || !(name.starts_with("avdec_") || name == kDeepDecoder)) return;
  const std::scoped_lock lock{watches_mutex};
  watches[element] = &happened_;
  LIBAV(av_log_set_callback)(read_log);  // not sooner, because gst-libav sets its own when it loads
}

}  // namespace rpca::cli
