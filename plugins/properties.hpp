#pragma once

#include <gst/gst.h>

#include "plugins/controls.hpp"

// The option table as GObject properties. An option's property id is its place in the table plus one; `stats` follows.
namespace rpca::gst {

void install_properties(GObjectClass* type);
void write_property(Controls& controls, guint id, const GValue* value);
void read_property(const Controls& controls, guint id, GValue* value);

/// The type of the `output` property.
[[nodiscard]] GType output_type();

}  // namespace rpca::gst
