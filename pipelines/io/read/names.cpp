#include "io/read/names.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <functional>
#include <string_view>

namespace rpca::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMostDigits = 18;  // that fit in 64 bits
constexpr std::size_t kMostNamed = 8;    // in one message
constexpr std::string_view kImages = ".png .jpg .jpeg .tif .tiff .bmp .pgm .ppm .pnm .webp .avif ";
constexpr std::string_view kOtherPictures =
    ".heic .heif .hif .jxl .jp2 .jfif .gif .exr .dpx .tga .pbm .psd .fits .dng .cr2 .cr3 .nef .arw .raf .orf .rw2 "
    ".pef ";

std::optional<std::int64_t> number_between(std::string_view name, std::string_view prefix, std::string_view suffix) {
  if (name.size() <= prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix)) return {};
  const std::string_view digits = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  if (digits.size() > kMostDigits || digits.find_first_not_of(kDigits) != std::string_view::npos) return {};
  return std::stoll(std::string{digits});
}

std::vector<fs::path> list(const fs::path& folder, const std::function<bool(const std::string&)>& wanted) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator{folder.empty() ? "." : folder, error}) {
    const std::string name = entry.path().filename();
    if (wanted(name) && !entry.is_directory(error)) files.push_back(folder / name);
  }
  if (error == std::errc::permission_denied) throw std::system_error(error, "cannot read '" + folder.string() + "'");
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

// `extensions` has a space after each.
bool ends_in(const fs::path& name, std::string_view extensions) {
  return name.has_extension() && extensions.find(lower_case_extension(name) + ' ') != std::string_view::npos;
}

}  // namespace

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
  return list(folder_, [this](const std::string& name) {
    const auto number = number_between(name, prefix_, suffix_);
    return number && file_name(*number) == name;
  });
}

std::optional<ImageList> list_images(const fs::path& location) {
  std::error_code ignored;
  const bool folder = fs::is_directory(location, ignored);
  if (!folder && fs::exists(location, ignored)) {
    // One AVIF file may be a clip.
    const bool still =
        fs::is_regular_file(location, ignored) && ends_in(location, kImages) && !ends_in(location, ".avif ");
    return still ? std::optional{ImageList{{location}, {}}} : std::nullopt;
  }
  if (const auto numbered = NumberedName::parse(location); !folder && numbered && ends_in(location, kImages)) {
    return ImageList{numbered->existing(), {}};
  }
  const std::string pattern = folder ? "*" : location.filename();
  if (pattern.find_first_of("*?") == std::string::npos) return std::nullopt;
  // FNM_PERIOD leaves out hidden files, such as the ._NAME.png that macOS puts beside each picture.
  const auto matches = [&](const std::string& name) { return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0; };
  ImageList images;
  for (const fs::path& file : list(folder ? location : location.parent_path(), matches)) {
    if (ends_in(file, kImages)) images.files.push_back(file);
    if (ends_in(file, kOtherPictures)) images.left_out.push_back(file);
  }
  return images;
}

std::string describe_left_out(const std::vector<fs::path>& files) {
  if (files.empty()) return {};
  std::string text =
      fmt::format("{} picture{} of a kind that is not supported", files.size(), files.size() == 1 ? "" : "s");
  for (std::size_t i = 0; i < std::min(files.size(), kMostNamed); ++i)
    text += (i == 0 ? ": " : ", ") + files[i].filename().string();
  return files.size() > kMostNamed ? text + " and more" : text;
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
