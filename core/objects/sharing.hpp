#pragma once

#include "objects/target.hpp"

namespace rpca {

/// Moves each of the targets that have run together to its own part of their piece.
void share_out(const Piece& piece, std::span<Target* const> members, float seconds);

}  // namespace rpca
