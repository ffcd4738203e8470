#pragma once

#include <cstddef>

namespace rpca {

/// The bytes of memory that this machine has, or that its container or batch job is allowed if that is less.
/// Settings that would not fit are refused before any is allocated.
[[nodiscard]] std::size_t machine_memory();

}  // namespace rpca
