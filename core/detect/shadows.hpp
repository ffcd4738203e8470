#pragma once

#include "detect/evidence.hpp"
#include "image/regions.hpp"

namespace rpca {

/// Takes cast shadows out of `mask`.
///
/// A darker patch of the background's colour is a shadow if the background's texture shows through it. Where there is
/// no texture to judge by, it is one if its outline is soft or it hangs on a solid object.
/// `wholes` are the regions of `mask`.
void remove_shadows(const Evidence& evidence, const Regions& wholes, const Registration& view, const Light& light,
                    BitMask& mask);

}  // namespace rpca
