#pragma once

#include "rpca/settings.hpp"
#include "video/layout.hpp"

namespace rpca {

/// Throws std::invalid_argument, with the figure and the remedy, unless an engine can run with these on this machine.
[[nodiscard]] Geometry checked_geometry(const VideoFormat& format, const Settings& settings);

}  // namespace rpca
