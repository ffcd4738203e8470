#include "plugins/output_pad.hpp"

#include <utility>

#include "plugins/debug.hpp"

namespace rpca::gst {
namespace {

bool configure(GstBufferPool* pool, GstCaps* caps, guint size, guint min, guint max, GstQuery* query) {
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, size, min, max);
  if (gst_query_get_n_allocation_params(query) > 0) {
    GstAllocator* allocator = nullptr;
    GstAllocationParams params;
    gst_query_parse_nth_allocation_param(query, 0, &allocator, &params);
    const ObjectPtr<GstAllocator> owned{allocator};
    gst_buffer_pool_config_set_allocator(config, allocator, &params);
  }
  if (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr)) {
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  }
  if (gst_buffer_pool_set_config(pool, config)) return true;
  // The pool has put in figures of its own, which will do if they give what we asked for.
  StructurePtr changed{gst_buffer_pool_get_config(pool)};
  return gst_buffer_pool_config_validate_params(changed.get(), caps, size, min, max) &&
         gst_buffer_pool_set_config(pool, changed.release());
}

/// Nothing writes between the rows, and a file of raw frames would carry whatever the heap had there.
void clear_padding_once(GstBuffer* buffer, const GstVideoInfo& info) {
  if (info.width % 8 == 0 && info.height % 2 == 0) return;
  static const GQuark cleared = g_quark_from_static_string("rpca-cleared");
  if (gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), cleared) != nullptr) return;
  gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer));
  gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), cleared, buffer, nullptr);
}

}  // namespace

void OutputPad::select(Output output) {
  if (selected_.exchange(output) != output) gst_pad_mark_reconfigure(pad_);
}

void OutputPad::negotiate(GstCaps* input) {
  if (gst_pad_check_reconfigure(pad_)) pusher_->renew();
  output_ = selected_;
  Choice choice = choose_caps(output_, input, CapsPtr{gst_pad_peer_query_caps(pad_, nullptr)}.get());
  const bool changed = !choice_.caps || !gst_caps_is_equal(choice_.caps.get(), choice.caps.get());
  info_ = parse_caps(choice.caps.get());
  choice_ = std::move(choice);
  if (changed || !pusher_->queued()) pool_.reset();
  if (!changed) return;
  GST_INFO_OBJECT(pad_, "output caps %" GST_PTR_FORMAT "%s", choice_.caps.get(),
                  choice_.transparent ? ", transparent since downstream takes only formats with alpha" : "");
  pusher_->send(EventPtr{gst_event_new_caps(choice_.caps.get())});
}

PoolPtr OutputPad::downstream_pool() const {
  const QueryPtr query{gst_query_new_allocation(choice_.caps.get(), TRUE)};
  if (!gst_pad_peer_query(pad_, query.get()) || gst_query_get_n_allocation_pools(query.get()) == 0) return nullptr;
  GstBufferPool* offered = nullptr;
  guint size = 0;
  guint min = 0;
  guint max = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &offered, &size, &min, &max);
  ObjectPtr<GstBufferPool> pool{offered};
  if (!pool || !configure(offered, choice_.caps.get(), std::max<guint>(size, info_.size), min, max, query.get()) ||
      !gst_buffer_pool_set_active(offered, TRUE)) {
    return nullptr;
  }
  GST_DEBUG_OBJECT(pad_, "using downstream's pool %" GST_PTR_FORMAT, offered);
  return PoolPtr{pool.release()};
}

std::optional<GstFlowReturn> OutputPad::begin_frame(GstCaps* input, std::vector<BufferPtr>& dropped) {
  if (gst_pad_needs_reconfigure(pad_)) negotiate(input);
  if (const auto flow = pusher_->make_room(info_.size, dropped)) return flow;

  // Behind a queue, the query could wait for a sink that waits for us, and the queue could drain a pool with a limit.
  if (!pool_ && !pusher_->queued()) pool_ = downstream_pool();
  if (!pool_) pool_ = make_pool(choice_.caps.get(), info_);
  GstBuffer* buffer = nullptr;
  if (const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr); flow != GST_FLOW_OK)
    return flow;
  buffer_.reset(buffer);
  clear_padding_once(buffer, info_);
  mapping_.emplace(buffer, info_, GST_MAP_WRITE);
  return std::nullopt;
}

BufferPtr OutputPad::take_frame() {
  mapping_.reset();
  return std::move(buffer_);
}

void OutputPad::stop() {
  mapping_.reset();
  buffer_.reset();
  pool_.reset();
  choice_ = {};
}

}  // namespace rpca::gst
