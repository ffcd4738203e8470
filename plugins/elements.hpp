#pragma once

#include <gst/gst.h>

#include "rpca/settings.hpp"

namespace rpca::gst {

/// Registers `rpca` and `rpcasplit`. A program that links them in passes no plugin, and calls this after gst_init().
bool register_elements(GstPlugin* plugin = nullptr);

/// Sets every option of an `rpca` or `rpcasplit` element. Throws as validate() does.
void configure(GstElement* element, const Settings& settings);

}  // namespace rpca::gst
