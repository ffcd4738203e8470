#include "npy/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <stdexcept>

namespace rpca::npy {
namespace {

constexpr std::size_t kMaxAxes = 64;  // NumPy's own limit

[[noreturn]] void damaged(std::string_view why) {
  throw std::invalid_argument(fmt::format("the .npy header is damaged: {}", why));
}

// Reads the few Python literals that a header is made of.
class Literals {
 public:
  explicit Literals(std::string_view text) : text_{text} {}

  bool take(std::string_view word) {
    skip_space();
    if (!text_.starts_with(word)) return false;
    text_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) damaged(fmt::format("'{}' is missing", word));
  }

  std::string_view string() {
    const std::string_view quote = take("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::size_t end = text_.find(quote);
    if (end == std::string_view::npos) damaged("a string has no end");
    const std::string_view result = text_.substr(0, end);
    text_.remove_prefix(end + 1);
    return result;
  }

  bool boolean() {
    if (take("True")) return true;
    expect("False");
    return false;
  }

  std::size_t length() {
    skip_space();
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), value);
    if (error != std::errc{}) damaged("a length in the shape is not a possible number");
    text_.remove_prefix(end - text_.data());
    take("L");  // from Python 2
    return value;
  }

  /// Calls `item` for each one in a list that may end in a comma.
  template <class Item>
  void list(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!take(close)) {
      item();
      if (take(",")) continue;
      expect(close);
      break;
    }
  }

 private:
  void skip_space() { text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size())); }

  std::string_view text_;
};

void parse_dictionary(std::string_view text, Header& header) {
  Literals literals{text};
  std::set<std::string_view> keys;
  literals.list("{", "}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (!keys.insert(key).second) damaged("a key comes twice");
    if (key == "descr") {
      if (literals.take("[")) throw std::invalid_argument("the array has named fields; save plain numbers");
      header.type = literals.string();
    } else if (key == "fortran_order") {
      header.fortran_order = literals.boolean();
    } else if (key == "shape") {
      literals.list("(", ")", [&] {
        if (header.lengths.size() == kMaxAxes) damaged("the shape has too many axes");
        header.lengths.push_back(literals.length());
      });
    } else {
      damaged("it has an unknown key");
    }
  });
  if (keys.size() != 3) damaged("it lacks descr, fortran_order or shape");
}

}  // namespace

Header parse_header(std::string_view file) {
  if (file.empty()) throw std::invalid_argument("the file is empty");
  if (file.starts_with("PK")) throw std::invalid_argument("this is a .npz archive; save one array with numpy.save");
  if (!kMagic.starts_with(file.substr(0, kMagic.size()))) throw std::invalid_argument("this is not a .npy file");
  const auto byte = [&](std::size_t place) -> std::size_t {
    if (place >= file.size()) throw std::invalid_argument("the file is cut off in its header");
    return static_cast<unsigned char>(file[place]);
  };
  const std::size_t version = byte(kMagic.size());
  if (version < 1 || version > 3) throw std::invalid_argument(fmt::format(".npy version {} is not known", version));

  const std::size_t length_at = kMagic.size() + 2;
  const std::size_t text_at = length_at + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t place = text_at; place-- > length_at;) length = length * 256 + byte(place);
  Header header;
  header.bytes = text_at + length;
  byte(header.bytes - 1);
  parse_dictionary(file.substr(text_at, length), header);
  return header;
}

std::string make_header(std::string_view type, std::string_view shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kTextAt = kMagic.size() + 4;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape);
  text.append(kAlignment - 1 - (kTextAt + text.size()) % kAlignment, ' ');
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string{kMagic} + version_and_length + text;
}

}  // namespace rpca::npy
