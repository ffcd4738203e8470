#include "objects/shape_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "rpca/text.hpp"

namespace rpca {

std::invalid_argument ShapeText::refusal(std::string_view why) const {
  constexpr std::size_t kQuotedLength = 60;
  return std::invalid_argument(fmt::format("{} \"{}\" {}", kind, as_utf8(text.substr(0, kQuotedLength)), why));
}

double ShapeText::read_share(std::string_view field) const {
  double value = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
  if (error != std::errc{} || end != field.end() || !std::isfinite(value)) {
    throw refusal("has a value that is not a number");
  }
  if (value < 0 || value > 1) throw refusal("has a value outside 0..1; give shares of the frame, not pixels");
  return value;
}

std::string_view without_spaces(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string_view next_field(std::string_view& text, std::string_view separators) {
  const std::string_view field = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return without_spaces(field);
}

std::vector<ShapeText> split_shapes(std::string_view kind, std::string_view text) {
  // The text may come from a file, by way of the shell.
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<ShapeText> shapes;
  while (!text.empty()) {
    if (const std::string_view field = next_field(text, ";\n"); !field.empty()) shapes.push_back({kind, field});
  }
  return shapes;
}

}  // namespace rpca
