#pragma once

#include <gst/gst.h>

#include "plugins/timing.hpp"
#include "rpca/fields.hpp"

namespace rpca::gst {

/// Moments become buffer timestamps and durations nanoseconds, both guint64. Lists become GstValueArrays, and the
/// records in them structures: those of `boxes` are called "box", and the others "point".
void set_fields(GstStructure* structure, const Record& record, const Timeline& timeline);

}  // namespace rpca::gst
