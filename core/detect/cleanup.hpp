#pragma once

#include "detect/evidence.hpp"

namespace rpca {

/// Turns changed cells into whole objects: drops the regions that are faint or have no edge of their own, closes gaps
/// and holes, and trims the fringe that blur and colour bleeding leave.
void clean_up(const Evidence& evidence, BitMask& mask);

}  // namespace rpca
