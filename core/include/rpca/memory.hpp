#pragma once

#include <cstddef>

#include "rpca/api.hpp"

namespace rpca {

/// The bytes of memory that this machine has, or that its container or batch job is allowed if that is less.
/// Settings that would not fit are refused before any is allocated.
[[nodiscard]] RPCA_API std::size_t machine_memory();

}  // namespace rpca
