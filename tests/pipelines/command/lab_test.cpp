// TIFF stacks as microscopes and ImageJ save them, and what is darker or brighter.
#include <tiffio.h>

#include "command_fixture.hpp"
#include "io/frames/values.hpp"
#include "support/scores.hpp"

namespace rpca::test {
namespace {

using Pages = std::vector<cv::Mat>;

/// Big-endian, as ImageJ writes. With `in_row`, only the first page has a directory, and the others follow its pixels.
void save_stack(const std::string& name, const Pages& pages, const std::string& description = "", bool in_row = false) {
  TIFF* tiff = TIFFOpen(name.c_str(), "wb");
  for (const cv::Mat& page : std::span{pages}.first(in_row ? 1 : pages.size())) {
    const int depth = page.depth();
    const int whole_kind = depth == CV_8U || depth == CV_16U ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_INT;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.cols);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * page.elemSize()));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, depth >= CV_32F ? SAMPLEFORMAT_IEEEFP : whole_kind);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    cv::Mat pixels;
    cv::vconcat(in_row ? pages : Pages{page}, pixels);
    TIFFWriteEncodedStrip(tiff, 0, pixels.data, pixels.dataend - pixels.data);
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
}

Pages values_in(const std::string& name) {
  Pages pages;
  for (const io::VideoFrame& frame : read_whole(name)) pages.push_back(io::values_of(frame));
  return pages;
}

/// Each is flat, at its own number.
Pages numbered_pages(int count, int depth = CV_16U) {
  Pages pages;
  for (int i = 0; i < count; ++i) pages.emplace_back(6, 5, depth, cv::Scalar::all(i));
  return pages;
}

std::string numbers_read(const io::ReadOptions& options) {
  const Reading reading = read(options);
  std::string text;
  for (const io::VideoFrame& frame : reading.pictures) text += fmt::format("{} ", cv::mean(io::values_of(frame))[0]);
  return text + reading.problem;
}

class Lab : public Command {
 protected:
  [[nodiscard]] Pages street_as(int depth, double gain, double offset) const {
    Pages pages;
    for (const io::VideoFrame& frame : render(street("GRAY8"), 60)) {
      to_image(frame).convertTo(pages.emplace_back(), depth, gain, offset);
    }
    return pages;
  }
};

TEST_F(Lab, ALargeImageJStackHasAllItsPicturesAfterOneDirectory) {
  for (const int depth : {CV_8U, CV_16U, CV_32F}) {
    save_stack("a.tif", numbered_pages(4, depth), "ImageJ=1.54f\nimages=4\nslices=4\n", true);
    EXPECT_EQ(numbers_read({.location = "a.tif"}), "0 1 2 3 ") << depth;
  }
  save_stack("a.tif", numbered_pages(2), "ImageJ=1.54f\nimages=2000000000\n", true);
  EXPECT_NE(numbers_read({.location = "a.tif"}).find("it is cut off"), std::string::npos);
}

TEST_F(Lab, AHyperstacksChannelsAndSlicesAreNoFrames) {
  save_stack("a.tif", numbered_pages(12), "ImageJ=1.54f\nimages=12\nchannels=2\nslices=2\nframes=3\nhyperstack=true\n");
  EXPECT_EQ(numbers_read({.location = "a.tif", .channel = 2, .slice = 1}), "1 5 9 ");
  fail("rpca split a.tif --mask m.mkv", 1, "it has 2 channels; choose one with --channel 1 to --channel 2");
  fail("rpca split a.tif --mask m.mkv --channel 1", 1, "it has 2 slices");
  fail("rpca decompose a.tif --channel 3", 1, "it has no channel 3, but only 2");
  save_stack("b.ome.tif", numbered_pages(6),
             R"(<OME><Pixels DimensionOrder="XYTCZ" SizeC="2" SizeT="3" SizeZ="1"/></OME>)");
  EXPECT_EQ(numbers_read({.location = "b.ome.tif", .channel = 2}), "3 4 5 ");
  // Some writers call a stack's only axis its channels.
  save_stack("c.tif", numbered_pages(3), "ImageJ=1.11a\nimages=3\nchannels=3\n");
  EXPECT_EQ(numbers_read({.location = "c.tif"}), "0 1 2 ");
}

TEST_F(Lab, SignedAndFloatStacksGiveTheMaskAndKeepTheirUnits) {
  for (const auto& [depth, gain, offset] :
       {std::tuple{CV_32F, 1e-6, -1e-4}, {CV_16S, 16.0, -2000.0}, {CV_32S, 1e4, 1e7}}) {
    SCOPED_TRACE(depth);
    Pages pages = street_as(depth, gain, offset);
    if (depth == CV_32F) {
      for (cv::Mat& page : pages) page.at<float>(0, 0) = NAN;
      pages[30].at<float>(0, 1) = 1e30F;
    }
    save_stack("in.tif", pages);
    succeed(
        "rpca split in.tif --frame-rate 10 --mask m.tif --background b.tif --foreground f.tif --residual r.tif "
        "--overwrite");
    const Pictures masks = read_whole("m.tif");
    ASSERT_EQ(masks.size(), 60);
    EXPECT_GT(score_mask(frame_of(masks[40]), scene.mask(40)).f(), 0.85);

    const auto at = [](const cv::Mat& page, int x, int y) { return cv::mean(page({x, y, 1, 1}))[0]; };
    const cv::Mat background = values_in("b.tif").at(40);
    const cv::Mat foreground = values_in("f.tif").at(40);
    const Pages residual = values_in("r.tif");
    EXPECT_EQ(background.depth(), CV_32F);
    EXPECT_NEAR(at(background, 10, 10), at(pages[40], 10, 10), 8 * gain);
    EXPECT_NEAR(at(residual[40], 80, 84), at(pages[40], 80, 84) - at(background, 80, 84), 0.01 * gain);
    EXPECT_EQ(at(foreground, 80, 84), at(pages[40], 80, 84));
    EXPECT_EQ(at(foreground, 10, 10), 0);
    EXPECT_EQ(at(residual[30], 1, 0) > 1e29, depth == CV_32F);
  }
}

TEST_F(Lab, TheDarkestFloatsAreNearBlackForTheEngine) {
  for (const int depth : {CV_32F, CV_16S}) {
    save_stack("in.tif", street_as(depth, 100, -5000));
    double least = 0;
    double greatest = 0;
    cv::minMaxLoc(to_image(read_whole("in.tif").at(40)), &least, &greatest);
    EXPECT_LT(least, 0.2 * greatest) << depth;
  }
}

TEST_F(Lab, TheResidualInAStackNeverClips) {
  Pages pages(30, cv::Mat{32, 32, CV_8U, cv::Scalar{250}});
  pages[20] = pages[0].clone();
  pages[20]({8, 8, 8, 8}) = 0;
  save_stack("in.tif", pages);
  succeed("rpca split in.tif --residual r.tif");
  const cv::Mat1f residual = values_in("r.tif").at(20);
  EXPECT_NEAR(residual(10, 10), -250, 1);
  EXPECT_NEAR(residual(2, 2), 0, 1);
}

TEST_F(Lab, DecomposeKeepsTheUnitsOfFloatsToo) {
  Pages pages;
  for (int i = 0; i < 12; ++i) pages.emplace_back(8, 8, CV_32F, cv::Scalar{-0.5});
  pages[5].at<float>(3, 3) = 2;
  save_stack("in.tif", pages);
  EXPECT_EQ(run("rpca decompose in.tif --method rpca --low-rank d.tif --sparse e.tif").status, 0);
  EXPECT_NEAR(values_in("d.tif").at(5).at<float>(3, 3), -0.5, 1e-3);
  EXPECT_NEAR(values_in("e.tif").at(5).at<float>(3, 3), 2.5, 1e-3);
}

TEST_F(Lab, PolarityKeepsOneSideOfTheBackground) {
  const Actor dark = crossing(2, 6, 0.25, {.contrast = -60});
  const Actor bright = crossing(2, 6, 0.75, {.contrast = 75});
  write("two.y4m", render({.fps = 10, .actors = {dark, bright}}, 60));
  for (const auto& [side, actor] : {std::pair{"darker", dark}, {"brighter", bright}}) {
    const Outcome outcome =
        run(fmt::format("rpca split two.y4m --polarity {} --mask m.mkv --events - --overwrite", side));
    const SyntheticScene alone{{.fps = 10, .actors = {actor}}};
    EXPECT_GT(score_mask(frame_of(read_whole("m.mkv").at(40)), alone.mask(40)).f(), 0.9) << side;
    EXPECT_EQ(occurrences(outcome.out, "object-start"), 1) << side;
  }
}

}  // namespace
}  // namespace rpca::test
