#include "plugins/delay_line.hpp"

#include <new>
#include <utility>

#include "plugins/video.hpp"

namespace rpca::gst {

void DelayLine::hold(GstBuffer* frame, GstCaps* caps, const GstVideoInfo& info, double time) {
  if (!pool_) pool_ = make_pool(caps, info);
  GstBuffer* acquired = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &acquired, nullptr) != GST_FLOW_OK) throw std::bad_alloc{};
  BufferPtr copy{acquired};
  copy_frame(video_format(info), MappedFrame{frame, info, GST_MAP_READ}.view(),
             MappedFrame{acquired, info, GST_MAP_WRITE}.view());
  copy_metadata(frame, acquired);
  items_.push_back({std::move(copy), nullptr, time});
}

std::optional<DelayLine::Item> DelayLine::release(bool frame_is_due) {
  if (items_.empty() || (items_.front().frame && !frame_is_due)) return std::nullopt;
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

std::size_t DelayLine::drop_frames() {
  return std::erase_if(items_, [](const Item& item) { return item.frame != nullptr; });
}

}  // namespace rpca::gst
