#pragma once

#include "detect/patch.hpp"

namespace rpca {

/// The quads of a patch's objects as they should be shown. The patch's own mask is made to hold an object together, so
/// it takes in the ground between legs and between neighbours, and it may have lost some hair as if that were a shadow.
[[nodiscard]] BitMask silhouette_of(const Patch& patch);

}  // namespace rpca
