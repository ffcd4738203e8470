#include "media/frame_feed.hpp"

#include <algorithm>
#include <stdexcept>

#include "media/convert.hpp"
#include "media/mask_coder.hpp"

namespace rpca::cli {
namespace {

using namespace std::chrono_literals;

// Enough that an encoder cannot run dry during one wait.
constexpr std::size_t kQueuedFrames = 3;
constexpr std::size_t kQueuedBytes = 4 << 20;

// The picture's pixels in a buffer of its own, which can be stamped, and without a decoder's metas.
GstBuffer* share(const Picture& picture, const GstVideoInfo& info) {
  const bool plain = gst_buffer_get_video_meta(picture.buffer()) == nullptr &&
                     std::ranges::equal(picture.info().stride, info.stride) &&
                     std::ranges::equal(picture.info().offset, info.offset);
  Picture source = picture;
  if (!plain) {
    source = picture.sibling(info);
    copy_frame(picture.format(), picture.view(), source.pixels());
  }
  GstBuffer* buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, gst_buffer_get_all_memory(source.buffer()));
  return buffer;
}

GstBuffer* encode(const Picture& mask) {
  const std::vector<std::uint8_t> bytes = encode_mask(mask.view(), mask.format().width, mask.format().height);
  return gst_buffer_new_memdup(bytes.data(), bytes.size());
}

}  // namespace

FrameFeed::FrameFeed(const GstVideoInfo& info, const std::string& rest, Coding coding)
    : info_{reformat(info, GST_VIDEO_INFO_FORMAT(&info))},
      coding_{coding},
      pipeline_{"appsrc name=frames format=time max-bytes=0 ! " + rest},
      source_{GST_APP_SRC(pipeline_.element("frames"))} {
  const gst::CapsPtr caps{gst_video_info_to_caps(&info_)};
  if (coding != Coding::kRaw) {
    gst_structure_set_name(gst_caps_get_structure(caps.get(), 0), "video/x-ffv");
    gst_caps_set_simple(caps.get(), "ffversion", G_TYPE_INT, 1, nullptr);
  }
  if (coding == Coding::kFfv1) {
    const gst::BufferPtr codec_data = encoder_.emplace(info_).codec_data();
    if (codec_data) gst_caps_set_simple(caps.get(), "codec_data", GST_TYPE_BUFFER, codec_data.get(), nullptr);
  }
  gst_app_src_set_caps(source_, caps.get());
}

void FrameFeed::push(const Picture& picture) {
  // The wait is on the bus, because a source that blocks would block for ever once the pipeline had failed.
  check(0ms);
  while (gst_app_src_get_current_level_bytes(source_) >= std::max(kQueuedFrames * info_.size, kQueuedBytes)) check(2ms);

  const Picture converted = convert(picture, info_);
  GstBuffer* buffer = coding_ == Coding::kRaw    ? share(converted, info_)
                      : coding_ == Coding::kMask ? encode(converted)
                                                 : encoder_->encode(converted).release();
  GST_BUFFER_PTS(buffer) = to_clock_time(picture.time);
  GST_BUFFER_DURATION(buffer) = to_clock_time(picture.duration);
  if (GST_VIDEO_INFO_FIELD_ORDER(&info_) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST) {
    GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  }
  gst_app_src_push_buffer(source_, buffer);
}

void FrameFeed::drain() {
  gst_app_src_end_of_stream(source_);
  while (!pipeline_.ended()) check(100ms);
}

void FrameFeed::check(std::chrono::milliseconds patience) {
  while (const auto problem = pipeline_.next_problem(patience)) {
    if (problem->fatal) throw std::runtime_error(problem->text);
  }
}

}  // namespace rpca::cli
