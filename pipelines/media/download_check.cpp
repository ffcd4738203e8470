#include "media/download_check.hpp"

#include <gst/base/gstbasesrc.h>

namespace rpca::cli {

void DownloadCheck::attach(GstElement* source) {
  if (!GST_IS_BASE_SRC(source)) return;
  const auto call = [](GstPad* pad, GstPadProbeInfo* probe, gpointer self) {
    return static_cast<DownloadCheck*>(self)->on_data(pad, probe);
  };
  constexpr auto kData = static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
                                                      GST_PAD_PROBE_TYPE_PUSH);
  gst_pad_add_probe(GST_BASE_SRC_PAD(source), kData, call, this, nullptr);
}

GstPadProbeReturn DownloadCheck::on_data(GstPad* pad, GstPadProbeInfo* probe) {
  const std::scoped_lock lock{mutex_};
  if (GST_IS_EVENT(probe->data)) {
    if (GST_EVENT_TYPE(probe->data) == GST_EVENT_EOS && size_ < 0) size_ = static_cast<gint64>(reached_);
    return GST_PAD_PROBE_OK;
  }
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe);
  GstMapInfo bytes;
  if (!GST_BUFFER_OFFSET_IS_VALID(buffer) || !gst_buffer_map(buffer, &bytes, GST_MAP_READ)) return GST_PAD_PROBE_OK;
  if (reached_ == 0) gst_pad_query_duration(pad, GST_FORMAT_BYTES, &size_);
  reached_ = GST_BUFFER_OFFSET(buffer) + bytes.size;
  check_.feed(GST_BUFFER_OFFSET(buffer), {reinterpret_cast<const char*>(bytes.data), bytes.size});
  gst_buffer_unmap(buffer, &bytes);
  return GST_PAD_PROBE_OK;
}

Flaw DownloadCheck::flaw() {
  const std::scoped_lock lock{mutex_};
  return size_ > 0 ? check_.judge(size_) : Flaw{};
}

}  // namespace rpca::cli
