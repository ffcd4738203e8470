#include "rpca/exif.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace rpca {
namespace {

using namespace std::string_literals;

constexpr Orientation kClockwise{.transpose = true, .mirror = true};

// Each holds another tag before the orientation, which is 6. They are 34 bytes long.
std::string big_endian_exif() { return "MM\0*\0\0\0\x08\0\2\1\0\0\3\0\0\0\1\0\3\0\0\1\x12\0\3\0\0\0\1\0\6\0\0"s; }
std::string little_endian_exif() { return "II*\0\x08\0\0\0\2\0\0\1\3\0\1\0\0\0\3\0\0\0\x12\1\3\0\1\0\0\0\6\0\0\0"s; }

std::vector<std::string> files_with(const std::string& exif) {
  const std::string jpeg = "\xff\xd8\xff\xe1\0\6XMP.\xff\xff\xe1\0\x2a"s + "Exif\0\0"s;
  const std::string png = "\x89PNG\r\n\x1a\n\0\0\0\4IDATeXIf....\0\0\0\x22"s + "eXIf";
  const std::string webp = "RIFF....WEBPVP8 \5\0\0\0EXIF.\0EXIF"s;
  return {exif, jpeg + exif, png + exif, webp + "\x22\0\0\0"s + exif, webp + "\x28\0\0\0Exif\0\0"s + exif};
}

TEST(Exif, TheOrientationIsFoundInTiffJpegPngAndWebp) {
  for (const std::string& exif : {big_endian_exif(), little_endian_exif()}) {
    for (const std::string& file : files_with(exif)) EXPECT_EQ(exif_orientation(file), kClockwise) << file;
  }
}

TEST(Exif, AFileThatIsCutBeforeTheValueIsUpright) {
  for (const std::string& file : files_with(big_endian_exif())) {
    for (std::size_t size = 0; size < file.size() - 2; ++size) {
      EXPECT_EQ(exif_orientation(file.substr(0, size)), Orientation{}) << size;
    }
  }
}

TEST(Exif, TheTagOfAnEmbeddedThumbnailDoesNotCount) {
  const std::string thumbnail = files_with(big_endian_exif())[1];
  EXPECT_EQ(exif_orientation("\xff\xd8\xff\xe2\0"s + static_cast<char>(thumbnail.size() + 2) + thumbnail),
            Orientation{});
}

TEST(Exif, EachTagPutsTheFirstRowAndColumnWhereTheStandardSays) {
  const std::vector<std::string> sides{"top left", "top left",  "top right",    "bottom right", "bottom left",
                                       "left top", "right top", "right bottom", "left bottom",  "top left"};
  for (unsigned tag = 0; tag < sides.size(); ++tag) {
    const Orientation turn = tiff_orientation(tag);
    const char* vertical = turn.flip ? "bottom" : "top";
    const char* horizontal = turn.mirror ? "right" : "left";
    EXPECT_EQ(turn.transpose ? horizontal + " "s + vertical : vertical + " "s + horizontal, sides[tag]) << tag;
  }
}

}  // namespace
}  // namespace rpca
