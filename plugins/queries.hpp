#pragma once

#include <gst/gst.h>

#include "plugins/splitter.hpp"

namespace rpca::gst {

bool answer_sink_query(Splitter& splitter, GstPad* pad, GstQuery* query);
bool answer_source_query(Splitter& splitter, GstPad* pad, GstQuery* query);

}  // namespace rpca::gst
