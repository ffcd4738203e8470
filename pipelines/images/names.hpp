#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The names of image sequences. No name is ever given to printf.
namespace rpca::cli {

/// With its dot.
[[nodiscard]] std::string lower_case_extension(const std::filesystem::path& name);

[[nodiscard]] bool is_image_name(const std::filesystem::path& name);

/// A path whose last part has a number field, %d or such as %04d. Any other % is text.
class NumberedName {
 public:
  [[nodiscard]] static std::optional<NumberedName> parse(const std::filesystem::path& name);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::string file_name(std::int64_t number) const;
  /// The files that have such a name now, in order.
  [[nodiscard]] std::vector<std::filesystem::path> existing() const;

 private:
  std::filesystem::path folder_;
  std::string prefix_;
  std::string suffix_;
  int digits_ = 0;
};

/// The images of a folder, of a numbered name or of a pattern with * or ?, in natural order: f2 comes before f10.
/// Nothing if `location` is none of the three.
[[nodiscard]] std::optional<std::vector<std::filesystem::path>> list_images(const std::filesystem::path& location);

/// The number in each name, if that is all that they differ in. Otherwise empty.
[[nodiscard]] std::vector<std::int64_t> sequence_numbers(const std::vector<std::filesystem::path>& files);

/// What is missing from numbers that mostly rise in even steps, such as "8, 20 to 22". Empty if nothing is.
[[nodiscard]] std::string describe_holes(const std::vector<std::int64_t>& numbers);

}  // namespace rpca::cli
