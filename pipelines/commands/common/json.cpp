#include "commands/common/json.hpp"

#include <fmt/core.h>

#include <variant>

#include "rpca/text.hpp"

namespace rpca::cli {
namespace {

struct JsonWriter {
  double origin;

  std::string operator()(std::int64_t number) const { return fmt::format("{}", number); }
  std::string operator()(Field::Real real) const { return fmt::format("{:.{}f}", real.value, real.decimals); }
  std::string operator()(Field::Duration duration) const { return fmt::format("{:.3f}", duration.seconds); }
  std::string operator()(Field::Moment moment) const { return (*this)(Field::Duration{origin + moment.seconds}); }
  std::string operator()(const std::string& text) const { return json_string(text); }
  std::string operator()(const Record& record) const { return '{' + json_members(record, origin) + '}'; }

  template <class Item>
  std::string operator()(const std::vector<Item>& items) const {
    std::string text;
    for (const Item& item : items) text += (text.empty() ? "" : ", ") + (*this)(item);
    return '[' + text + ']';
  }
};

}  // namespace

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : as_utf8(text)) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      quoted += letter;
    }
  }
  return quoted + '"';
}

std::string json_value(const Field& field, double origin) { return std::visit(JsonWriter{origin}, field.value); }

std::string json_members(const Record& record, double origin) {
  std::string text;
  for (const Field& field : record) {
    text += fmt::format(R"({}"{}": {})", text.empty() ? "" : ", ", field.name, json_value(field, origin));
  }
  return text;
}

}  // namespace rpca::cli
