#include "io/read/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

namespace rpca::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMostDigits = 18;  // that fit in 64 bits

std::optional<std::int64_t> number_between(std::string_view name, std::string_view prefix, std::string_view suffix) {
  if (name.size() <= prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix)) return {};
  const std::string_view digits = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  if (digits.size() > kMostDigits || digits.find_first_not_of(kDigits) != std::string_view::npos) return {};
  return std::stoll(std::string{digits});
}

// Each run of digits loses its leading zeros and gains its length, so that it sorts as its number does.
std::string sorting_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of(kDigits), name.size());
    const std::size_t zeros = std::min(name.find_first_not_of('0'), digits);
    if (digits > 0) key += {'0', static_cast<char>(digits - zeros)};
    const std::size_t end = std::max<std::size_t>(digits, 1);
    key += name.substr(zeros, end - zeros);
    name.remove_prefix(end);
  }
  return key;
}

}  // namespace

std::vector<fs::path> list_folder(const fs::path& folder, Entries kind,
                                  const std::function<bool(const std::string&)>& wanted) {
  std::vector<std::pair<std::string, std::string>> names;
  std::error_code error;
  const fs::directory_iterator entries{folder.empty() ? "." : folder, error};
  if (error == std::errc::permission_denied) throw std::system_error(error, "cannot read '" + folder.string() + "'");
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (wanted(name) && entry.is_directory(error) == (kind == Entries::kFolders))
      names.emplace_back(sorting_key(name), name);
  }
  std::ranges::sort(names);
  std::vector<fs::path> paths;
  paths.reserve(names.size());
  for (const auto& [key, name] : names) paths.push_back(folder / name);
  return paths;
}

std::string lower_case_extension(const fs::path& name) {
  std::string extension = name.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

std::optional<NumberedName> NumberedName::parse(const fs::path& name) {
  const std::string text = name.filename();
  for (auto at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
    const auto end = text.find_first_not_of(kDigits, at + 1);
    if (end == std::string::npos || text[end] != 'd' || end - at > 4) continue;
    NumberedName result;
    result.folder_ = name.parent_path();
    result.prefix_ = text.substr(0, at);
    result.suffix_ = text.substr(end + 1);
    result.digits_ = std::stoi("0" + text.substr(at + 1, end - at - 1));
    return result;
  }
  return std::nullopt;
}

std::string NumberedName::file_name(std::int64_t number) const {
  return fmt::format("{}{:0{}}{}", prefix_, number, digits_, suffix_);
}

std::vector<fs::path> NumberedName::existing() const {
  return list_folder(folder_, Entries::kFiles, [this](const std::string& name) {
    const auto number = number_between(name, prefix_, suffix_);
    return number && file_name(*number) == name;
  });
}

std::vector<std::int64_t> sequence_numbers(const std::vector<fs::path>& files) {
  const std::string first = files.empty() ? "" : files[0].filename().string();
  const auto last_digit = first.find_last_of(kDigits);
  if (last_digit == std::string::npos) return {};
  const std::string prefix = first.substr(0, first.find_last_not_of(kDigits, last_digit) + 1);
  std::vector<std::int64_t> numbers;
  for (const fs::path& file : files) {
    const auto number = number_between(file.filename().string(), prefix, first.substr(last_digit + 1));
    if (!number || (!numbers.empty() && *number <= numbers.back())) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::string describe_holes(const std::vector<std::int64_t>& numbers) {
  std::vector<std::int64_t> steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) steps.push_back(numbers[i] - numbers[i - 1]);
  if (steps.empty()) return {};
  const std::int64_t step = std::ranges::min(steps);
  if (2 * std::ranges::count(steps, step) < std::ssize(steps)) return {};

  std::string text;
  std::size_t holes = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    const std::int64_t from = numbers[i - 1] + step;
    const std::int64_t to = numbers[i] - step;
    if (to < from) continue;
    if (++holes > kMostNamed) return text + " and more";
    text += fmt::format("{}{}{}", holes > 1 ? ", " : "", from, to > from ? fmt::format(" to {}", to) : "");
  }
  return text;
}

}  // namespace rpca::io
