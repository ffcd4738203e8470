#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The names of image sequences. No name is ever given to printf.
namespace rpca::io {

/// With its dot.
[[nodiscard]] std::string lower_case_extension(const std::filesystem::path& name);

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

struct ImageList {
  std::vector<std::filesystem::path> files;     ///< in natural order: f2 comes before f10
  std::vector<std::filesystem::path> left_out;  ///< pictures of other kinds
};

/// The images of a folder, of a numbered name or of a pattern with * or ?, or the one that `location` is.
/// Nothing if it is none of these.
[[nodiscard]] std::optional<ImageList> list_images(const std::filesystem::path& location);

/// Such as "2 pictures of a kind that is not supported: a.heic, b.heic". Empty if there are none.
[[nodiscard]] std::string describe_left_out(const std::vector<std::filesystem::path>& files);

/// The number in each name, if that is all that they differ in. Otherwise empty.
[[nodiscard]] std::vector<std::int64_t> sequence_numbers(const std::vector<std::filesystem::path>& files);

/// What is missing from numbers that mostly rise in even steps, such as "8, 20 to 22". Empty if nothing is.
[[nodiscard]] std::string describe_holes(const std::vector<std::int64_t>& numbers);

}  // namespace rpca::io
