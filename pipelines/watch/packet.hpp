#pragma once

#include <gst/gst.h>

#include "plugins/handles.hpp"

namespace rpca::cli {

/// One frame as it will be recorded: compressed by the camera, or raw. It holds no buffer of a device's pool.
struct Packet {
  gst::CapsPtr caps;
  gst::BufferPtr buffer;
  double time = 0;

  [[nodiscard]] bool is_key() const { return !GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT); }
  [[nodiscard]] std::size_t size() const { return gst_buffer_get_size(buffer.get()); }
  [[nodiscard]] bool is(const char* media_type) const {
    return gst_structure_has_name(gst_caps_get_structure(caps.get(), 0), media_type) != 0;
  }
};

}  // namespace rpca::cli
