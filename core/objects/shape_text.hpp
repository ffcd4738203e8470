#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <vector>

// What the texts of zones, regions and lines have in common.
namespace rpca {

/// One zone, region or line as the user wrote it.
struct ShapeText {
  std::string_view kind;
  std::string_view text;

  /// Names the shape, and goes on with `why`.
  [[nodiscard]] std::invalid_argument refusal(std::string_view why) const;
  /// Throws unless `field` is a number from 0 to 1.
  [[nodiscard]] double read_share(std::string_view field) const;
};

[[nodiscard]] std::string_view without_spaces(std::string_view text);

/// Takes the text up to the first of `separators` off `text`, and gives it without spaces at its ends.
[[nodiscard]] std::string_view next_field(std::string_view& text, std::string_view separators);

/// The texts between semicolons and line ends that are not blank.
[[nodiscard]] std::vector<ShapeText> split_shapes(std::string_view kind, std::string_view text);

}  // namespace rpca
