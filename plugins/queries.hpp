#pragma once

#include <gst/gst.h>

#include "plugins/stream.hpp"

namespace rpca::gst {

bool answer_sink_query(Stream& stream, GstPad* pad, GstQuery* query);
bool answer_source_query(Stream& stream, GstPad* pad, GstQuery* query);

}  // namespace rpca::gst
