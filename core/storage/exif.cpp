#include "rpca/exif.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace rpca {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kExifSignature = "Exif\0\0"sv;

// As much of the range as there is.
std::string_view bytes_at(std::string_view bytes, std::uint64_t start, std::size_t count) {
  return bytes.substr(std::min<std::uint64_t>(start, bytes.size()), count);
}

// Zero if it is cut off.
std::uint64_t number_at(std::string_view bytes, std::uint64_t start, std::size_t count, std::endian order) {
  const std::string_view digits = bytes_at(bytes, start, count);
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < count && digits.size() == count; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(digits[order == std::endian::big ? i : count - 1 - i]);
  }
  return value;
}

// A segment is 0xFF, a marker, and a length that counts itself. Those with metadata precede the start of the scan.
std::string_view exif_in_jpeg(std::string_view file) {
  for (std::uint64_t at = 2; bytes_at(file, at, 1) == "\xff" && bytes_at(file, at + 1, 1) != "\xda";) {
    const std::string_view marker = bytes_at(file, at + 1, 1);
    const std::uint64_t length = number_at(file, at + 2, 2, std::endian::big);
    const std::string_view content = bytes_at(bytes_at(file, at + 2, length), 2, length);
    if (marker == "\xe1" && content.starts_with(kExifSignature)) return content;
    at += marker == "\xff" ? 1 : 2 + length;
  }
  return {};
}

// A chunk is a length, a name, the content and a checksum.
std::string_view exif_in_png(std::string_view file) {
  for (std::uint64_t at = 8; at < file.size();) {
    const std::uint64_t length = number_at(file, at, 4, std::endian::big);
    if (bytes_at(file, at + 4, 4) == "eXIf") return bytes_at(file, at + 8, length);
    at += 12 + length;
  }
  return {};
}

// A chunk is a name, a length and the content, padded to an even length.
std::string_view exif_in_webp(std::string_view file) {
  for (std::uint64_t at = 12; at < file.size();) {
    const std::uint64_t length = number_at(file, at + 4, 4, std::endian::little);
    if (bytes_at(file, at, 4) == "EXIF") return bytes_at(file, at + 8, length);
    at += 8 + length + length % 2;
  }
  return {};
}

std::string_view exif_in(std::string_view file) {
  if (file.starts_with("\xff\xd8")) return exif_in_jpeg(file);
  if (file.starts_with("\x89PNG")) return exif_in_png(file);
  if (file.starts_with("RIFF") && bytes_at(file, 8, 4) == "WEBP") return exif_in_webp(file);
  return file;
}

}  // namespace

Orientation tiff_orientation(unsigned tag) {
  constexpr std::array<Orientation, 8> kByTag{{{},
                                               {.mirror = true},
                                               {.mirror = true, .flip = true},
                                               {.flip = true},
                                               {.transpose = true},
                                               {.transpose = true, .mirror = true},
                                               {.transpose = true, .mirror = true, .flip = true},
                                               {.transpose = true, .flip = true}}};
  return tag >= 1 && tag <= kByTag.size() ? kByTag[tag - 1] : Orientation{};
}

// Exif is a small TIFF file, and the orientation is a tag in its first directory.
Orientation exif_orientation(std::string_view file) {
  std::string_view tiff = exif_in(file);
  // Only JPEG calls for the signature, but some programs write it to the others too.
  if (tiff.starts_with(kExifSignature)) tiff.remove_prefix(kExifSignature.size());
  if (!tiff.starts_with("II*\0"sv) && !tiff.starts_with("MM\0*"sv)) return {};
  const std::endian order = tiff[0] == 'M' ? std::endian::big : std::endian::little;

  constexpr unsigned kOrientationTag = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  const std::uint64_t directory = number_at(tiff, 4, 4, order);
  for (std::size_t entry = 0; entry < number_at(tiff, directory, 2, order); ++entry) {
    const std::uint64_t at = directory + 2 + entry * kEntryBytes;
    if (number_at(tiff, at, 2, order) == kOrientationTag) return tiff_orientation(number_at(tiff, at + 8, 2, order));
  }
  return {};
}

}  // namespace rpca
