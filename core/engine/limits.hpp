#pragma once

#include "rpca/engine.hpp"
#include "video/layout.hpp"

namespace rpca {

/// Throws std::invalid_argument, with the figure and the remedy, unless an engine can run with these on this machine.
[[nodiscard]] Geometry checked_geometry(const VideoFormat& format, const Settings& settings);

/// Throws std::invalid_argument if the snapshot is empty, or of another size or pixel format.
void check_fit(const Snapshot& snapshot, const VideoFormat& format);

}  // namespace rpca
