#include "commands/decompose/table/spreadsheet.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <utility>

namespace rpca::cli {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

// Excel saves "Unicode Text" so.
std::string from_utf16(std::string bytes) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter{iconv_open("UTF-8", "UTF-16"), iconv_close};
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0) throw std::invalid_argument("its UTF-16 is cut off or damaged");
  text.resize(text.size() - out_left);
  return std::string{kUtf8Mark} + text;
}

/// The first that most lines have outside quotes. Commas come late, since they may be decimal ones.
char find_delimiter(std::string_view text) {
  constexpr std::string_view kCandidates = "\t;|, ";
  constexpr std::size_t kLinesToSee = 1000;
  std::array<std::size_t, kCandidates.size()> lines_with{};
  std::size_t lines = 0;
  while (!text.empty() && lines < kLinesToSee) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with('#') || line.find_first_of("0123456789") == std::string_view::npos) continue;
    ++lines;
    for (std::size_t i = 0; i < kCandidates.size(); ++i) {
      bool quoted = false;
      const auto divides = [&](char letter) { return !(quoted ^= letter == '"') && letter == kCandidates[i]; };
      lines_with[i] += std::ranges::any_of(line, divides) ? 1 : 0;
    }
  }
  const auto* found = std::ranges::find_if(lines_with, [lines](std::size_t count) { return 2 * count > lines; });
  return found == lines_with.end() ? ',' : kCandidates[found - lines_with.begin()];
}

}  // namespace

Spreadsheet::Spreadsheet(std::string bytes) : text_{std::move(bytes)} {
  if (text_.starts_with("\xff\xfe") || text_.starts_with("\xfe\xff")) text_ = from_utf16(std::move(text_));
  if (text_.find('\0') != std::string::npos) {
    throw std::invalid_argument("it is not text; save it from the spreadsheet as CSV");
  }
  if (text_.starts_with(kUtf8Mark)) mark_ = kUtf8Mark;
  at_ = mark_.size();
  if (text_.ends_with('\x1a')) text_.pop_back();  // the end of a file, for DOS
  if (text_.find("\r\n") != std::string::npos) line_end_ = "\r\n";

  const std::string_view body = std::string_view{text_}.substr(at_);
  constexpr std::string_view kHint = "sep=";  // a first line that Excel reads
  if (body.starts_with(kHint) && body.find_first_of("\r\n") == kHint.size() + 1) {
    delimiter_ = body[kHint.size()];
    at_ += kHint.size() + 1;
    take_line_end();
  } else {
    delimiter_ = find_delimiter(body);
  }
  while (at_ < text_.size()) rows_.push_back(read_row());
}

Spreadsheet::Row Spreadsheet::read_row() {
  Row row{line_};
  if (!rows_.empty()) row.cells.reserve(rows_.back().cells.size());
  for (;; ++at_) {
    row.cells.push_back(read_cell());
    if (delimiter_ == ' ' && at_ < text_.size() && text_[at_] == ' ') {
      skip_spaces();
      if (at_ < text_.size() && text_[at_] != '\r' && text_[at_] != '\n') --at_;
    }
    if (at_ == text_.size() || take_line_end()) return row;
  }
}

std::string_view Spreadsheet::read_cell() {
  const std::size_t before_spaces = at_;
  skip_spaces();
  if (at_ < text_.size() && text_[at_] == '"') return read_quoted();
  const std::size_t first = delimiter_ == ' ' ? at_ : before_spaces;
  while (at_ < text_.size() && text_[at_] != delimiter_ && text_[at_] != '\r' && text_[at_] != '\n') ++at_;
  return {&text_[first], at_ - first};
}

// The text is written over its own escaped form, which is never shorter.
std::string_view Spreadsheet::read_quoted() {
  const std::size_t line = line_;
  const std::size_t first = at_++;
  std::size_t end = first;
  for (bool quoted = true;
       quoted || (at_ < text_.size() && text_[at_] != delimiter_ && text_[at_] != '\r' && text_[at_] != '\n'); ++at_) {
    if (at_ == text_.size()) throw std::invalid_argument(fmt::format("the quote on line {} is never closed", line));
    if (quoted && text_[at_] == '"') {
      quoted = text_[at_ + 1] == '"';
      if (!quoted) continue;
      ++at_;
    }
    line_ += text_[at_] == '\n' ? 1 : 0;
    text_[end++] = text_[at_];
  }
  return {&text_[first], end - first};
}

void Spreadsheet::skip_spaces() { at_ = std::min(text_.find_first_not_of(' ', at_), text_.size()); }

bool Spreadsheet::take_line_end() {
  const std::size_t before = at_;
  if (text_[at_] == '\r') ++at_;
  if (text_[at_] == '\n') ++at_;
  line_ += at_ > before ? 1 : 0;
  return at_ > before;
}

}  // namespace rpca::cli
