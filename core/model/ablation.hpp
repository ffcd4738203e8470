#pragma once

#include <string_view>

namespace rpca {

/// Whether this build has a step of the engine. To measure what one is worth, Meson's option `without` leaves it out.
[[nodiscard]] consteval bool uses(std::string_view step) { return step != RPCA_WITHOUT; }

}  // namespace rpca
