// Picture files, their names, and colour.
#include <fmt/core.h>
#include <tiffio.h>

#include <opencv2/core.hpp>
#include <random>

#include "clips.hpp"
#include "io/frames/convert.hpp"
#include "io/frames/orientation.hpp"
#include "io/read/names.hpp"
#include "rpca/engine.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Images = InFolder;

Pictures shots(std::string_view pixel, int frames) {
  return render({.width = 33, .height = 21, .pixel = pixel, .actors = {crossing(0, 0.5)}}, frames);
}

io::VideoFrame flat(AVColorSpace matrix, bool full_range, std::array<std::uint8_t, 3> values) {
  io::VideoFrame picture{io::FrameInfo{.format = {&pixel_format("I420"), 4, 4, full_range}, .matrix = matrix}};
  for (int plane = 0; plane < 3; ++plane) io::plane_of(picture.av(), plane) = values[plane];
  return picture;
}

// A quarter turn to the right.
const std::string kExif = "MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;

// The codes of 75% colour bars are those of ITU-R BT.601, BT.709 and JFIF.
TEST(Colour, YuvBecomesRgbByItsOwnMatrixAndRange) {
  const auto rgb = [](AVColorSpace matrix, std::array<std::uint8_t, 3> yuv, bool full_range = false) {
    return cv::Vec3d{to_image(flat(matrix, full_range, yuv)).at<cv::Vec3b>(1, 1)};
  };
  EXPECT_LE(cv::norm(rgb(AVCOL_SPC_SMPTE170M, {65, 100, 212}) - cv::Vec3d{191, 0, 0}, cv::NORM_INF), 1);
  EXPECT_LE(cv::norm(rgb(AVCOL_SPC_BT709, {133, 63, 52}) - cv::Vec3d{0, 191, 0}, cv::NORM_INF), 1);
  EXPECT_LE(cv::norm(rgb(AVCOL_SPC_BT470BG, {22, 224, 112}, true) - cv::Vec3d{0, 0, 191}, cv::NORM_INF), 1);
  EXPECT_EQ(rgb(AVCOL_SPC_SMPTE170M, {16, 128, 128}), cv::Vec3d::all(0));
  EXPECT_EQ(rgb(AVCOL_SPC_SMPTE170M, {126, 128, 128}), cv::Vec3d::all(128));
  EXPECT_EQ(rgb(AVCOL_SPC_BT709, {235, 128, 128}), cv::Vec3d::all(255));
}

TEST_F(Images, AJpegOfHdVideoHasItsColours) {
  write("a.jpg", {flat(AVCOL_SPC_BT709, false, {133, 63, 52})});
  EXPECT_LE(cv::norm(cv::mean(to_image(read_whole("a.jpg").at(0))) - cv::Scalar{0, 191, 0}, cv::NORM_INF), 2);
}

TEST_F(Images, TheZeroOfAResidualIsTheMiddleValue) {
  for (const char* pixel : {"I420", "NV12", "I420_10LE", "Y444_16LE", "RGB", "GRAY16_LE"}) {
    const Pictures still = render({.width = 16, .height = 16, .pixel = pixel, .noise = 0}, 1);
    io::VideoFrame residual = still[0].sibling(still[0].info());
    Engine engine{still[0].format(), {}};
    engine.split(still[0].view(), 0, {{}, {}, {}, residual.pixels()});
    for (const char* name : {"a.png", "a.tif"}) {
      write(name, {residual}, io::Content::kDifference);
      const bool deep = residual.format().pixel->bits > 8;
      EXPECT_NEAR(cv::mean(to_image(read_whole(name).at(0)))[0], deep ? 32768 : 128, deep ? 2 : 0.01) << pixel << name;
    }
  }
}

TEST(Colour, AnyTwoFormatsAgreeOnThePicture) {
  std::mt19937 random{1};
  for (const PixelFormat& from : pixel_formats()) {
    const PixelFormat& to = pixel_formats()[random() % pixel_formats().size()];
    const io::VideoFrame picture = render({.width = 34, .height = 21, .pixel = from.name}, 1)[0];
    const io::VideoFrame converted =
        convert(picture, io::FrameInfo{{&to, 34, 21, to.model != ColourModel::kYuv || random() % 2 == 0}});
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

TEST_F(Images, AMaskGivesAPngOfHalfTheUsualSize) {
  const SyntheticScene scene{{.width = 1280, .height = 720, .actors = {crossing(0, 1)}}};
  const Frame mask = scene.mask(10);
  const Pictures masks{{io::FrameInfo{mask.format()}, mask.view()}};
  write("usual.png", masks);
  write("mask.png", masks, io::Content::kMask);
  EXPECT_TRUE(same_pixels(read_whole("mask.png"), masks));
  EXPECT_LT(2 * fs::file_size("mask.png"), fs::file_size("usual.png"));
}

TEST_F(Images, OtherProgramsReadOursAndWeTheirs) {
  const Pictures deep = shots("GRAY16_LE", 1);
  write("ours.png", deep);
  ffmpeg("-i ours.png -f rawvideo -pix_fmt gray16le raw");
  const cv::Mat values = to_image(deep[0]);
  EXPECT_TRUE(contents("raw") == std::string(values.ptr<char>(), 2 * values.total()));

  const Pictures colour = render({.width = 161, .height = 121, .pixel = "RGB"}, 1);
  write("a.png", colour);
  ffmpeg(
      "-i a.png a.ppm a.bmp a.tiff -lossless 1 a.webp -c:v png really-png.jpg -pix_fmt rgb48be deep.ppm -pix_fmt rgba "
      "alpha.png -q:v 1 a.JPG");
  for (const char* name : {"a.ppm", "a.bmp", "a.tiff", "a.webp", "really-png.jpg", "alpha.png"}) {
    EXPECT_TRUE(same_pixels(read_whole(name), colour)) << name;
  }
  EXPECT_LT(difference(read_whole("a.JPG"), colour), 2);
  EXPECT_LT(difference(read_whole("deep.ppm"), colour), 1);
  EXPECT_EQ(read_whole("deep.ppm").at(0).format().pixel->bits, 16);
}

TEST_F(Images, AvifIsReadAloneAndInAFolder) {
  if (!can_encode("libaom-av1")) GTEST_SKIP() << "this FFmpeg cannot make AVIF";
  const Pictures colour = render({.width = 64, .height = 48}, 1);
  write("a.y4m", colour);
  ffmpeg("-i a.y4m -crf 0 -cpu-used 8 f1.avif");
  fs::copy_file("f1.avif", "f2.avif");
  EXPECT_LT(difference(read_whole("f1.avif"), colour), 1);
  EXPECT_LT(difference(read_whole("."), {colour[0], colour[0]}), 1);
}

// One block of Adobe's inverted inks. With every step 8 and no AC terms, each ink is 128 plus its DC term.
TEST_F(Images, ACmykJpegIsReadAsRgb) {
  const auto segment = [](char marker, const std::string& body) {
    return "\xff"s + marker + '\0' + static_cast<char>(body.size() + 2) + body;
  };
  const auto one_code = [](char table, char value) { return std::string{table, 1} + std::string(15, '\0') + value; };
  write_bytes("a.jpg", "\xff\xd8" + segment('\xee', "Adobe\0\x64\0\0\0\0\0"s) +
                           segment('\xdb', '\0' + std::string(64, 8)) +
                           segment('\xc0', "\x08\0\x08\0\x08\x04\1\x11\0\2\x11\0\3\x11\0\4\x11\0"s) +
                           segment('\xc4', one_code(0, 7) + one_code(0x10, 0)) +
                           segment('\xda', "\x04\1\0\2\0\3\0\4\0\0\x3f\0"s) +
                           // A bit, seven of DC and a bit for each ink: -96, 64, -64 and 127.
                           "\x1f\x20\x0f\xcf\xef\xff\xd9");
  EXPECT_LE(cv::norm(cv::mean(to_image(read_whole("a.jpg").at(0))) - cv::Scalar{32, 192, 64}, cv::NORM_INF), 1.5);
}

TEST_F(Images, APhotoComesUprightByItsExifTag) {
  write("a.jpg", shots("RGB", 1));
  write("a.png", shots("RGB", 1));
  ffmpeg("-i a.png -lossless 1 a.webp");
  constexpr std::size_t kPngHeaderBytes = 33;
  write_bytes("b.jpg", contents("a.jpg").insert(2,
                                                "\xff\xe1\0\x22"
                                                "Exif\0\0"s +
                                                    kExif));
  write_bytes("b.png", contents("a.png").insert(kPngHeaderBytes,
                                                "\0\0\0\x1a"
                                                "eXIf"s +
                                                    kExif + "\xd6\x67\x4b\x69"));
  std::string webp = contents("a.webp") + "EXIF\x1a\0\0\0"s + kExif;
  const auto size = static_cast<std::uint32_t>(webp.size() - 8);
  write_bytes("b.webp", webp.replace(4, 4, reinterpret_cast<const char*>(&size), 4));
  for (const std::string extension : {".jpg", ".png", ".webp"}) {
    const io::VideoFrame upright = io::turned(read_whole("a" + extension).at(0), tiff_orientation(6));
    EXPECT_TRUE(same_pixels(read_whole("b" + extension), {upright})) << extension;
  }
}

TEST_F(Images, TheAlphaOfATiffDoesNotDarkenIt) {
  for (const char* pixel : {"RGB", "GRAY8"}) {
    write("a.png", shots(pixel, 1));
    ffmpeg(fmt::format("-i a.png -vf format=gbrap,lut=a=100 -pix_fmt {} a.tif", pixel == "RGB"s ? "rgba" : "ya8"));
    EXPECT_LT(difference(read_whole("a.tif"), shots(pixel, 1)), 0.1) << pixel;
  }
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
  EXPECT_EQ(io::describe_holes({1, 2, 3, 5, 6, 10, 11}), "4, 7 to 9");
  EXPECT_EQ(io::describe_holes({0, 10, 20, 40}), "30");
  EXPECT_EQ(io::describe_holes({0, 10, 20, 30}), "");
  EXPECT_EQ(io::describe_holes({4711, 4720, 4790, 4795, 4811}), "");
}

TEST(Names, OnlyANumberFieldIsSpecial) {
  EXPECT_EQ(io::NumberedName::parse("50%d/100% %s %n {} %03d.png")->file_name(7), "100% %s %n {} 007.png");
  EXPECT_FALSE(io::NumberedName::parse("%d/100%.png"));
}

}  // namespace
}  // namespace rpca::test
