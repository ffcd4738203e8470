#pragma once

#include "detect/patch.hpp"

namespace rpca {

/// Makes whole objects of the changed quads in a patch's mask: extends faint ones, closes gaps and holes, and trims the
/// fringe that blur and colour bleeding leave.
void clean_up(Patch& patch);

}  // namespace rpca
