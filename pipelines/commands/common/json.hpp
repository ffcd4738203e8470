#pragma once

#include <string>
#include <string_view>

#include "rpca/fields.hpp"

namespace rpca::cli {

/// In quotes, and escaped. A byte that is no UTF-8, as in some file names, becomes U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

/// `origin` is added to moments. A number is also what a table takes.
[[nodiscard]] std::string json_value(const Field& field, double origin);

/// `"name": value` for each field, with commas between them and no braces.
[[nodiscard]] std::string json_members(const Record& record, double origin);

}  // namespace rpca::cli
