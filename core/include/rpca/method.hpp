#pragma once

#include <cstdint>

namespace rpca {

/// The ways to split a matrix into a low-rank and a sparse part.
enum class Method : std::uint8_t { kArpca, kRpca, kRpom, kPssv, kRpcag, kPcps, kLrr, kWrpca };

}  // namespace rpca
