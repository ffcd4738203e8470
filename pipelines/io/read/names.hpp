#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// The names of sequences of files. No name is ever given to printf.
namespace rpca::io {

inline constexpr std::size_t kMostNamed = 8;  ///< in one message

enum class Entries : std::uint8_t { kFiles, kFolders };

/// Those whose names are `wanted`, in natural order: f2 comes before f010.
[[nodiscard]] std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder, Entries kind,
                                                             const std::function<bool(const std::string&)>& wanted);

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

/// The number in each name, if that is all that they differ in. Otherwise empty.
[[nodiscard]] std::vector<std::int64_t> sequence_numbers(const std::vector<std::filesystem::path>& files);

/// What is missing from numbers that mostly rise in even steps, such as "8, 20 to 22". Empty if nothing is.
[[nodiscard]] std::string describe_holes(const std::vector<std::int64_t>& numbers);

}  // namespace rpca::io
