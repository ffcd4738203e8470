#include "media/truncation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string_view>

#include "media/input.hpp"

namespace rpca::cli {
namespace {

using Offset = std::uint64_t;

class File {
 public:
  explicit File(const std::filesystem::path& path) : stream_{path, std::ios::binary}, size_{file_size(path)} {}

  [[nodiscard]] Offset size() const { return size_; }

  /// Zeros past the end.
  std::string bytes(Offset at, std::size_t count) {
    std::string result(count, '\0');
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(at)).read(result.data(), static_cast<std::streamsize>(count));
    return result;
  }

  Offset number(Offset at, std::size_t count, std::endian order = std::endian::big) {
    std::string digits = bytes(at, count);
    if (order == std::endian::little) std::ranges::reverse(digits);
    Offset value = 0;
    for (const char byte : digits) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
  }

 private:
  std::ifstream stream_;
  Offset size_;
};

// Each of these returns the size that the file should have at least. What follows the last part that they know is
// none of their business: phones and recorders append data of their own.

Offset end_of_boxes(File& file) {
  for (Offset at = 0; at + 8 <= file.size();) {
    const std::string type = file.bytes(at + 4, 4);
    const Offset size = file.number(at, 4) == 1 ? file.number(at + 8, 8) : file.number(at, 4);
    if (size < 8) break;
    if (size > file.size() - at) return type == "mdat" || type == "moov" || type == "moof" ? at + size : 0;
    at += size;
  }
  return 0;
}

Offset end_of_riff(File& file) {
  Offset at = 0;
  while (file.bytes(at, 4) == "RIFF") {
    const Offset size = file.number(at + 4, 4, std::endian::little);
    if (size == UINT32_MAX) return 0;  // written to a pipe
    at += 8 + size;
    if (at < file.size()) at += size % 2;
  }
  return at;
}

// Steps from cluster to cluster. In a file that was written live their sizes are unknown, so it goes into them.
Offset end_of_ebml(File& file) {
  constexpr Offset kSegment = 0x18538067;
  const auto length_at = [&](Offset at) { return std::countl_zero(static_cast<std::uint8_t>(file.number(at, 1))) + 1; };
  Offset at = 0;
  Offset stated_end = 0;
  while (at < (stated_end > 0 ? stated_end : file.size()) && stated_end <= file.size()) {
    const int id_length = length_at(at);
    const int size_length = length_at(at + id_length);
    if (id_length > 4 || size_length > 8) {
      if (stated_end > 0) throw DamagedInput(fmt::format("it is damaged near byte {}", at));
      return 0;
    }
    const bool segment = file.number(at, id_length) == kSegment;
    const Offset unknown = (Offset{1} << (7 * size_length)) - 1;
    const Offset size = file.number(at + id_length, size_length) & unknown;
    at += id_length + size_length;
    if (size == unknown) continue;
    if (segment && size > 0) stated_end = at + size;
    if (!segment) at += size;
  }
  return std::max(at, stated_end);
}

// The data object follows the header object, and each states its size after a 16-byte name.
Offset end_of_asf(File& file) {
  const Offset header = file.number(16, 8, std::endian::little);
  return header + file.number(header + 16, 8, std::endian::little);
}

// Each tag is followed by its own size.
bool ends_inside_flv_tag(File& file) {
  constexpr Offset kTagHeader = 11;
  const Offset size = file.number(file.size() - 4, 4);
  return size + 4 > file.size() || file.number(file.size() - 4 - size + 1, 3) + kTagHeader != size;
}

bool ends_inside_ogg_page(File& file) {
  constexpr Offset kLongestPage = 65307;
  constexpr Offset kPageHeader = 27;
  const Offset from = file.size() - std::min(file.size(), kLongestPage);
  const std::size_t found = file.bytes(from, file.size() - from).rfind("OggS");
  if (found == std::string::npos) return false;
  Offset end = from + found + kPageHeader;
  for (const char length : file.bytes(end, file.number(end - 1, 1))) end += 1 + static_cast<std::uint8_t>(length);
  return end > file.size();
}

// Whether the file is a transport stream that ends inside a packet. It may well begin inside one.
bool ends_inside_packet(File& file) {
  constexpr Offset kPacket = 188;
  constexpr Offset kProof = 8;
  if (file.size() < (kProof + 1) * kPacket) return false;
  const std::string tail = file.bytes(file.size() - (kProof + 1) * kPacket, (kProof + 1) * kPacket);
  for (Offset phase = 0; phase < kPacket; ++phase) {
    Offset syncs = 0;
    while (syncs < kProof && tail[phase + syncs * kPacket] == 0x47) ++syncs;
    if (syncs == kProof) return phase != 0;
  }
  return false;
}

bool ends_with(File& file, std::string_view marker) {
  const Offset count = std::min<Offset>(file.size(), 4096);
  std::string tail = file.bytes(file.size() - count, count);
  tail.erase(tail.find_last_not_of(std::string_view{"\0\r\n", 3}) + 1);
  return tail.ends_with(marker);
}

}  // namespace

std::string find_truncation(const std::filesystem::path& path) {
  File file{path};
  const std::string head = file.bytes(0, 8);
  const std::string box = head.substr(4);
  Offset promised = 0;
  bool cut = false;
  if (box == "ftyp" || box == "moov" || box == "mdat" || box == "wide") {
    promised = end_of_boxes(file);
  } else if (head.starts_with("RIFF")) {
    promised = end_of_riff(file);
  } else if (head.starts_with("\x1a\x45\xdf\xa3")) {
    promised = end_of_ebml(file);
  } else if (head.starts_with("\x30\x26\xb2\x75")) {
    promised = end_of_asf(file);
  } else if (head.starts_with("FLV\x01")) {
    cut = ends_inside_flv_tag(file);
  } else if (head.starts_with("OggS")) {
    cut = ends_inside_ogg_page(file);
  } else if (head.starts_with("GIF8")) {
    cut = !ends_with(file, ";");
  } else if (head.starts_with("\xff\xd8\xff")) {
    cut = !ends_with(file, "\xff\xd9");
  } else if (head.starts_with('\x47') || path.extension() == ".ts") {
    cut = ends_inside_packet(file);
  }
  if (promised > file.size()) return fmt::format("it is cut off at {} of at least {} bytes", file.size(), promised);
  return cut ? "it is cut off in the middle of a frame" : "";
}

}  // namespace rpca::cli
