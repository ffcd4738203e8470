#pragma once

#include <gst/gst.h>

#include <span>

#include "plugins/timing.hpp"
#include "rpca/engine.hpp"

namespace rpca::gst {

/// Adds a GstVideoRegionOfInterestMeta for each track, largest first, and GstAnalytics meta where GStreamer has it.
/// `time` is the frame's, in the seconds of `timeline`.
void add_track_metas(GstBuffer* frame, std::span<const Track> tracks, double time, const Timeline& timeline);

}  // namespace rpca::gst
