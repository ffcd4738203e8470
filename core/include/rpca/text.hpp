#pragma once

#include <string>
#include <string_view>

#include "rpca/api.hpp"

namespace rpca {

/// `text` with U+FFFD in place of each byte that is not part of a well-formed UTF-8 character.
[[nodiscard]] RPCA_API std::string as_utf8(std::string_view text);

}  // namespace rpca
