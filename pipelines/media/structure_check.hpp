#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "media/containers.hpp"

namespace rpca::cli {

/// What a video file's own structure shows to be missing. Demuxers step over a hole, take a file that is cut off for a
/// shorter one, and say nothing.
struct Flaw {
  std::string text;      ///< empty if there is none
  bool is_hole = false;  ///< whether it lies within the file, and not at its end
};

/// Follows the structure of a file as its bytes pass by.
class StructureCheck {
 public:
  /// Bytes may come twice or out of order. The check goes on whenever those at wanted() come.
  void feed(Offset at, std::string_view bytes);
  [[nodiscard]] Offset wanted() const { return next_part_; }

  /// For a file of `size` bytes. It says nothing of the parts that it was not shown.
  [[nodiscard]] Flaw judge(Offset size);

 private:
  void follow(std::string_view bytes);

  std::unique_ptr<Container> container_;
  Offset next_part_ = 0;
  std::optional<Offset> broken_at_;
  std::string latest_;  // enough of the latest bytes for one look
  Offset latest_at_ = 0;
};

/// Reads only the headers of the file's parts, and its end.
[[nodiscard]] Flaw find_flaw(const std::filesystem::path& path);

}  // namespace rpca::cli
