#pragma once

#include "media/picture.hpp"

namespace rpca::cli {

/// The four side by side, two over two, with their names. 8-bit I420, and no larger than about 1920x1080 in area.
[[nodiscard]] Picture compose_preview(const Picture& original, const Picture& background, const Picture& foreground,
                                      const Picture& mask);

}  // namespace rpca::cli
