#include "commands/watch/record/torn_end.hpp"

#include <endian.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <string_view>

namespace rpca::cli {

// The file is a row of boxes, each with its size and its type first. A fragment is a "moof" and then an "mdat".
void drop_torn_end(const std::filesystem::path& clip) {
  std::error_code ignored;
  if (clip.extension() != ".mp4" || !is_regular_file(symlink_status(clip, ignored))) return;
  const std::uintmax_t size = file_size(clip, ignored);
  std::ifstream file{clip, std::ios::binary};
  struct {
    std::uint32_t big_endian_size;
    std::array<char, 4> type;
  } box{};
  bool in_fragment = false;
  std::uintmax_t whole = 0;
  for (std::uintmax_t end = 0;
       file.seekg(static_cast<std::streamoff>(end)).read(reinterpret_cast<char*>(&box), sizeof box);) {
    end += be32toh(box.big_endian_size);
    if (be32toh(box.big_endian_size) < sizeof box || end > size) break;
    const std::string_view type{box.type.data(), box.type.size()};
    if (in_fragment && type == "mdat") whole = end;
    in_fragment = type == "moof";
  }
  if (whole > 0 && !file.bad()) resize_file(clip, whole, ignored);
}

}  // namespace rpca::cli
