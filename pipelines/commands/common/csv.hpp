#pragma once

#include <string>
#include <string_view>

namespace rpca::cli {

/// Whether a spreadsheet would run it.
[[nodiscard]] bool looks_like_formula(std::string_view text);

/// A cell in quotes. A formula gets an apostrophe in front.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace rpca::cli
