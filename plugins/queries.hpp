#pragma once

#include <gst/gst.h>

#include "plugins/frame_stream.hpp"

namespace rpca::gst {

bool answer_sink_query(FrameStream& stream, GstPad* pad, GstQuery* query);
bool answer_source_query(FrameStream& stream, GstPad* pad, GstQuery* query);

}  // namespace rpca::gst
