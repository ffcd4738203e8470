#pragma once

#include <string>
#include <string_view>

namespace rpca::cli {

/// A cell in quotes. Text that a spreadsheet would run as a formula gets an apostrophe in front.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace rpca::cli
