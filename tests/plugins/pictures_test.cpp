// The pictures that `empty-scene` and `zones-picture` name.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <opencv2/imgproc.hpp>

#include "plugins/pictures/picture_file.hpp"
#include "plugins/video.hpp"
#include "support/planes.hpp"
#include "support/scores.hpp"

namespace rpca::test {
namespace {

using namespace std::string_literals;

constexpr int kWidth = 64;
constexpr int kHeight = 48;

/// Smooth, unlike any of its turns, and with all 16 bits in use.
cv::Mat ramps(bool colour) {
  cv::Mat_<cv::Vec3w> rgb(kHeight, kWidth);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) rgb(y, x) = cv::Vec3i{9000 + 601 * x, 5000 + 803 * y, 50000 - 207 * (x + y)};
  }
  cv::Mat grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  return colour ? cv::Mat{rgb} : grey;
}

Frame load(const std::string& file, std::string_view pixel, int width = kWidth, int height = kHeight) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst::gst_format(pixel_format(pixel)), width, height);
  return gst::read_picture(file, gst::video_format(info), info);
}

/// The largest, in 8-bit levels.
double error_of(const std::string& file, const cv::Mat& truth) {
  Frame frame = load(file, truth.channels() == 1 ? "GRAY16_LE" : "RGB", truth.cols, truth.rows);
  const cv::Mat pixels{truth.size(), truth.channels() == 1 ? CV_16UC1 : CV_8UC3, frame.view().planes[0],
                       static_cast<std::size_t>(frame.view().strides[0])};
  cv::Mat deep;
  pixels.convertTo(deep, CV_16U, pixels.depth() == CV_8U ? 257 : 1);
  return cv::norm(deep, truth, cv::NORM_INF) / 257;
}

std::string little_endian(std::size_t number) { return {reinterpret_cast<const char*>(&number), 4}; }

std::string big_endian(std::size_t number) { return little_endian(GUINT32_SWAP_LE_BE(number)); }

std::string with_orientation(std::string file, char tag) {
  const std::string exif = "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + tag + std::string(6, '\0');
  if (file.starts_with("RIFF")) {
    file += "EXIF" + little_endian(exif.size()) + exif;
    return file.replace(4, 4, little_endian(file.size() - 8));
  }
  if (file.starts_with("\xff\xd8")) return file.insert(2, "\xff\xe1\0\x22"s + "Exif\0\0"s + exif);
  const std::string chunk = "eXIf" + exif;
  const auto checksum = crc32(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  return file.insert(file.find("IDAT") - 4, big_endian(exif.size()) + chunk + big_endian(checksum));
}

class Pictures : public testing::Test {
 protected:
  void SetUp() override {
    gst_init(nullptr, nullptr);
    folder_ = gst::TextPtr{g_dir_make_tmp("rpca ! #-XXXXXX", nullptr)}.get();
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string write(const std::string& name, std::string_view bytes) const {
    std::ofstream{folder_ / name, std::ios::binary} << bytes;
    return folder_ / name;
  }

  static std::string read(const std::string& file) {
    std::ifstream stream{file, std::ios::binary};
    return {std::istreambuf_iterator{stream}, {}};
  }

  /// Runs `command` in the folder, with `name` as its last word.
  [[nodiscard]] std::string make(const std::string& command, const std::string& name) const {
    EXPECT_EQ(std::system(fmt::format("cd '{}' && {} {}", folder_.string(), command, name).c_str()), 0) << command;
    return folder_ / name;
  }

  /// By FFmpeg, from 16-bit grey, RGB or RGBA. Fewer bits are rounded here, since FFmpeg would dither.
  [[nodiscard]] std::string encode(const cv::Mat& pixels, int bits, const std::string& name) const {
    cv::Mat raw;
    pixels.convertTo(raw, bits == 8 ? CV_8U : CV_16U, bits == 8 ? 1.0 / 257 : 1);
    const std::array names =
        bits == 8 ? std::array{"gray", "", "rgb24", "rgba"} : std::array{"gray16le", "", "rgb48le", "rgba64le"};
    return make(fmt::format("ffmpeg -v error -y -f rawvideo -s {}x{} -pix_fmt {} -i '{}' -q 1 {}", raw.cols, raw.rows,
                            names[raw.channels() - 1], write("raw", {raw.ptr<char>(), raw.total() * raw.elemSize()}),
                            name.ends_with("webp") ? "-lossless 1" : ""),
                name);
  }

 private:
  std::filesystem::path folder_;
};

TEST_F(Pictures, EveryPlateOfTheCommandIsRead) {
  for (const bool colour : {false, true}) {
    for (const int bits : {8, 16}) {
      const std::string source = encode(ramps(colour), bits, "source.png");
      for (const std::string kind : {"png", "tif", "jpg"}) {
        const std::string plate =
            make(fmt::format("'{}' plate --overwrite '{}' 2>/dev/null", RPCA_COMMAND, source), "plate." + kind);
        const double rounding = colour ? 1.6 : bits == 8 ? 1 : 0;
        EXPECT_LE(error_of(plate, ramps(colour)), kind == "jpg" ? 6 : rounding)
            << bits << "-bit " << (colour ? "colour " : "grey ") << kind;
      }
    }
  }
}

class TurnedPictures : public Pictures, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Kinds, TurnedPictures, testing::Values("jpg", "png", "webp"),
                         [](const auto& kind) { return kind.param; });

TEST_P(TurnedPictures, ExifSetsThemUpright) {
  const cv::Mat upright = ramps(true);
  cv::Mat sideways;
  cv::Mat upside_down;
  cv::rotate(upright, sideways, cv::ROTATE_90_COUNTERCLOCKWISE);
  cv::rotate(upright, upside_down, cv::ROTATE_180);
  const std::string name = "a." + GetParam();
  for (const auto& [stored, tag] : {std::pair{sideways, 6}, {upside_down, 3}}) {
    const std::string file = write(name, with_orientation(read(encode(stored, 8, name)), static_cast<char>(tag)));
    EXPECT_LT(error_of(file, upright), 8) << "orientation " << tag;
  }
}

TEST_F(Pictures, WhatIsTransparentIsLaidOnBlackOnce) {
  const cv::Mat veil{kHeight, kWidth, CV_16UC4, cv::Scalar{200, 100, 50, 102} * 257};
  const cv::Mat on_black{kHeight, kWidth, CV_16UC3, cv::Scalar{80, 40, 20} * 257};
  for (const int bits : {8, 16}) {
    for (const char* name : {"a.png", "a.tif"}) {
      EXPECT_LE(error_of(encode(veil, bits, name), on_black), 1) << bits << "-bit " << name;
    }
  }
}

TEST_F(Pictures, PngsOfOneBitWithAPaletteOrInterlacedAreRead) {
  cv::Mat half = cv::Mat::zeros(kHeight, kWidth, CV_16UC1);
  half.colRange(0, kWidth / 3) = UINT16_MAX;
  const std::string source = encode(half, 8, "source.png");
  for (const char* flags :
       {"-pix_fmt monob", "-lavfi 'split[a][b];[a]palettegen[p];[b][p]paletteuse'", "-pix_fmt ya8", "-flags +ildct"}) {
    EXPECT_EQ(error_of(make(fmt::format("ffmpeg -v error -y -i '{}' {}", source, flags), "a.png"), half), 0) << flags;
  }
}

TEST_F(Pictures, BrightnessIsKeptInEveryFormat) {
  cv::Mat luma;
  ramps(false).convertTo(luma, CV_8U, 1.0 / 257);
  for (const char* name : {"a.jpg", "a.bmp"}) {
    const std::string file = encode(ramps(true), 8, name);
    for (const PixelFormat& pixel : pixel_formats()) {
      EXPECT_LT(picture_error(load(file, pixel.name), to_frame(luma)).mean, 1.5) << name << " as " << pixel.name;
    }
  }
}

TEST_F(Pictures, OneThatCannotBeReadIsRefusedByName) {
  const auto cut = [&](const char* name) {
    const std::string whole = read(encode(ramps(true), 8, name));
    return write(name, whole.substr(0, whole.size() * 3 / 4));
  };
  std::string huge = read(encode(ramps(false), 16, "whole.tif"));
  huge.replace(huge.rfind("\0\1\4\0\1\0\0\0"s) + 8, 4, little_endian(1 << 30));
  for (const std::string& file : {write("empty.png", ""), cut("cut.tif"), cut("cut.png"), cut("cut.jpg"),
                                  write("huge.tif", huge), make("mkdir", "folder.png")}) {
    try {
      static_cast<void>(load(file, "GRAY8"));
      ADD_FAILURE() << file;
    } catch (const std::runtime_error& error) {
      EXPECT_TRUE(std::string{error.what()}.starts_with("cannot read the picture " + file + ": ")) << error.what();
    }
  }
}

}  // namespace
}  // namespace rpca::test
