// Picture files, their names, and colour.
#include <fmt/core.h>
#include <tiffio.h>

#include <opencv2/core.hpp>
#include <random>

#include "clips.hpp"
#include "images/names.hpp"
#include "media/convert.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Images = InFolder;

Pictures shots(std::string_view pixel, int frames) {
  return render({.width = 33, .height = 21, .pixel = pixel, .actors = {crossing(0, 0.5)}}, frames);
}

cli::Picture flat(std::string_view pixel, const char* colorimetry, std::array<std::uint8_t, 3> values) {
  GstVideoInfo info = cli::video_info({&pixel_format(pixel), 4, 4});
  gst_video_colorimetry_from_string(&info.colorimetry, colorimetry);
  cli::Picture picture{info};
  for (int plane = 0; plane < 3; ++plane) {
    std::fill_n(picture.pixels().planes[plane], info.stride[plane] * picture.format().plane_rows(plane), values[plane]);
  }
  return picture;
}

// The codes of 75% colour bars are those of ITU-R BT.601, BT.709 and JFIF.
TEST(Colour, YuvBecomesRgbByItsOwnMatrixAndRange) {
  const auto rgb = [](const char* colorimetry, std::array<std::uint8_t, 3> yuv) {
    return cv::Vec3d{to_image(flat("I420", colorimetry, yuv)).at<cv::Vec3b>(1, 1)};
  };
  EXPECT_LE(cv::norm(rgb("bt601", {65, 100, 212}) - cv::Vec3d{191, 0, 0}, cv::NORM_INF), 1);
  EXPECT_LE(cv::norm(rgb("bt709", {133, 63, 52}) - cv::Vec3d{0, 191, 0}, cv::NORM_INF), 1);
  EXPECT_LE(cv::norm(rgb("1:4:0:0", {22, 224, 112}) - cv::Vec3d{0, 0, 191}, cv::NORM_INF), 1);
  EXPECT_EQ(rgb("bt601", {16, 128, 128}), cv::Vec3d::all(0));
  EXPECT_EQ(rgb("bt601", {126, 128, 128}), cv::Vec3d::all(128));
  EXPECT_EQ(rgb("bt709", {235, 128, 128}), cv::Vec3d::all(255));
}

TEST(Colour, AnyTwoFormatsAgreeOnThePicture) {
  std::mt19937 random{1};
  for (const PixelFormat& from : pixel_formats()) {
    const PixelFormat& to = pixel_formats()[random() % pixel_formats().size()];
    const cli::Picture picture = shots(from.name, 1)[0];
    const cli::Picture converted = convert(picture, cli::video_info({&to, 33, 21, random() % 2 == 0}));
    EXPECT_LT(difference({picture}, {converted}), 0.6) << from.name << " to " << to.name;
  }
}

TEST_F(Images, PngAndTiffAreLosslessAtEveryDepth) {
  for (const char* name : {"f%d.png", "f%d.tif"}) {
    for (const char* pixel : {"GRAY8", "GRAY16_LE", "RGB"}) {
      write(name, shots(pixel, 3));
      EXPECT_TRUE(same_pixels(read_whole(name), shots(pixel, 3))) << name << pixel;
    }
    const Pictures deep = shots("I422_10LE", 1);
    write(name, deep);
    const cv::Mat back = to_image(read_whole(name).at(0));
    ASSERT_EQ(back.type(), CV_16UC3);
    EXPECT_LE(cv::norm(back, to_image(deep[0]), cv::NORM_INF), 2) << name;
  }
}

TEST_F(Images, OtherProgramsReadOursAndWeTheirs) {
  const Pictures deep = shots("GRAY16_LE", 1);
  write("ours.png", deep);
  launch("filesrc location=ours.png ! pngdec ! filesink location=big-endian");
  const std::string bytes = contents("big-endian");
  EXPECT_EQ(static_cast<std::uint8_t>(bytes.at(0)) << 8 | static_cast<std::uint8_t>(bytes.at(1)),
            to_image(deep[0]).at<std::uint16_t>(0, 0));

  const Pictures colour = shots("RGB", 1);
  for (const auto& [encoder, name] : {std::pair{"pnmenc", "a.ppm"},
                                      {"avenc_bmp", "a.bmp"},
                                      {"pngenc", "really-png.jpg"},
                                      {"avenc_tiff", "a.tiff"},
                                      {"jpegenc quality=100", "a.JPG"}}) {
    encode(colour, fmt::format("videoconvert ! {} ! filesink location={}", encoder, name));
    EXPECT_LT(difference(read_whole(name), colour), 1) << name;
  }
}

TEST_F(Images, APhotoComesUprightByItsExifTag) {
  write("a.jpg", shots("RGB", 1));
  const std::string exif =
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  write_bytes("b.jpg", contents("a.jpg").insert(2, exif));
  EXPECT_TRUE(same_pixels(read_whole("b.jpg"), {turn(read_whole("a.jpg").at(0), GST_VIDEO_ORIENTATION_90R)}));
}

TEST_F(Images, ATiffStackGivesAFrameForEachPage) {
  TIFF* tiff = TIFFOpen("stack.tif", "wb");
  for (std::uint16_t page = 0; page < 3; ++page) {
    for (const int side : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH}) TIFFSetField(tiff, side, 20);
    for (const int tag : {TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH, TIFFTAG_BITSPERSAMPLE}) TIFFSetField(tiff, tag, 16);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    for (int index = 0; index < 4; ++index) {
      std::vector<std::uint16_t> tile(16 * 16, 1000 * page + index);
      TIFFWriteEncodedTile(tiff, index, tile.data(), 2 * std::ssize(tile));
    }
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
  const Pictures pages = read_whole("stack.tif");
  ASSERT_EQ(pages.size(), 3);
  EXPECT_EQ(to_image(pages[2]).at<std::uint16_t>(19, 3), 2002);

  fs::copy_file("stack.tif", "stack_1.tif");
  EXPECT_EQ(read_whole(".").size(), 6);
}

TEST_F(Images, AFolderIsTakenInNaturalOrderAndKeepsItsNumbers) {
  Pictures pictures = shots("GRAY8", 12);
  for (int i = 0; i < 12; ++i) pictures[i].number = 95 + i;
  write("in/f%d.png", pictures);
  write_bytes("in/._f95.png", "not a picture");
  write_bytes("in/notes.txt", "nor this");
  for (const char* location : {"in", "in/", "in/f%d.png", "in/*.png"}) {
    const Pictures back = read_whole(location);
    EXPECT_TRUE(same_pixels(back, pictures)) << location;
    EXPECT_EQ(back.back().number, 106);
  }
  EXPECT_EQ(read({.location = "in", .start = 2, .end = 5, .frame_rate = 1}).pictures.size(), 3);
}

TEST_F(Images, AnUnreadableImageIsNamedAndTheRestAreUsed) {
  for (const std::string extension : {".png", ".jpg", ".tif"}) {
    write("f%d" + extension, shots("RGB", 4));
    fs::resize_file("f1" + extension, fs::file_size("f1" + extension) - 100);
    const Reading reading = read({.location = "f%d" + extension});
    EXPECT_EQ(reading.pictures.size(), 3);
    EXPECT_EQ(occurrences(reading.problem, "1 of 4 images could not be read, first 'f1" + extension), 1)
        << reading.problem;
  }
}

TEST_F(Images, ANewSequenceReplacesAllOfTheOldOneAndNothingElse) {
  write("f%02d.png", shots("GRAY8", 4));
  write_bytes("f7.png", "another pattern's");
  write("f%02d.png", shots("GRAY8", 2));
  EXPECT_EQ(listing(), "f00.png f01.png f7.png");
}

TEST(Names, HolesAreNamedOnlyInEvenNumbering) {
  EXPECT_EQ(cli::describe_holes({1, 2, 3, 5, 6, 10, 11}), "4, 7 to 9");
  EXPECT_EQ(cli::describe_holes({0, 10, 20, 40}), "30");
  EXPECT_EQ(cli::describe_holes({0, 10, 20, 30}), "");
  EXPECT_EQ(cli::describe_holes({4711, 4720, 4790, 4795, 4811}), "");
}

TEST(Names, OnlyANumberFieldIsSpecial) {
  EXPECT_EQ(cli::NumberedName::parse("50%d/100% %s %n {} %03d.png")->file_name(7), "100% %s %n {} 007.png");
  EXPECT_FALSE(cli::NumberedName::parse("%d/100%.png"));
}

}  // namespace
}  // namespace rpca::test
