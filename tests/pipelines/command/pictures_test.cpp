// Pictures to publish: cut-outs, colour profiles, HDR, and the recipes that composite.
#include <opencv2/imgproc.hpp>

#include "command_fixture.hpp"
#include "io/frames/convert.hpp"
#include "support/planes.hpp"
#include "support/scores.hpp"

namespace rpca::test {
namespace {

class Publishing : public Command {
 protected:
  // Frame 40, as FFmpeg reads it. Its own VP9 decoder drops alpha.
  cv::Mat4b rgba_of(const std::string& name, cv::Size size = {160, 120}) {
    const std::string bytes = run(fmt::format("ffmpeg -v error {} -i {} -vf 'select=eq(n\\,40)' -frames 1 -f rawvideo "
                                              "-sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba -",
                                              name.ends_with(".webm") ? "-c:v libvpx-vp9" : "", name))
                                  .out;
    cv::Mat4b pixels(size, cv::Vec4b{});
    EXPECT_EQ(bytes.size(), 4 * pixels.total()) << name;
    std::copy_n(bytes.begin(), std::min(bytes.size(), 4 * pixels.total()), pixels.data);
    return pixels;
  }

  void expect_cut_outs(const std::string& input, std::initializer_list<const char*> names, cv::Size size = {160, 120}) {
    succeed(fmt::format("rpca split {} --overwrite --mask mask.mkv", input));
    const cv::Mat mask = to_image(read_whole("mask.mkv").at(40));
    cv::Mat inside;
    cv::erode(mask, inside, {}, {-1, -1}, 2);
    ASSERT_GT(cv::countNonZero(inside), 100);
    const cv::Mat4b original = rgba_of(input, size);
    for (const std::string name : names) {
      SCOPED_TRACE(fmt::format("{} to {}", input, name));
      succeed(fmt::format("rpca split {} --overwrite --foreground {} --alpha", input, name));
      const cv::Mat4b cut = rgba_of(name, size);
      cv::Mat alpha;
      cv::extractChannel(cut, alpha, 3);
      const bool lossy = name.ends_with(".webm");
      EXPECT_LE(cv::mean(alpha, ~mask)[0], lossy ? 0.5 : 0);
      EXPECT_GE(cv::mean(alpha, inside)[0], lossy ? 253 : 254);
      EXPECT_NEAR(cv::mean(alpha, mask - inside)[0], 180, 30);
      EXPECT_LT(cv::norm(cut, original, cv::NORM_L1, inside) / (3 * cv::countNonZero(inside)), lossy ? 6 : 2);
    }
  }
};

TEST_F(Publishing, AlphaIsSoftInsideTheMaskAndClearOutsideInEveryFormat) {
  expect_cut_outs("in.y4m", {"a%d.png", "a%d.tif", "a.mov", "a.webm", "a.mkv"});
  EXPECT_EQ(run("ffprobe -v error -show_entries stream=codec_name,profile -of csv=p=0 a.mov").out, "prores,4444\n");
}

TEST_F(Publishing, AlphaGoesWithGreyRgbDeepAndOddFrames) {
  for (const char* pixel : {"GRAY16_LE", "BGRx", "I420_10LE"}) {
    Script script = street(pixel);
    script.width = 121;
    script.height = 91;
    write("odd.mkv", render(script, 41));
    expect_cut_outs("odd.mkv", {"a%d.png", "a%d.tif", "a.mkv"}, {121, 91});
  }
}

TEST_F(Publishing, AlphaNamesTheFormatsThatHoldIt) {
  for (const char* name : {"a.mp4", "a%d.jpg", "-", "a.gif"}) {
    fail(fmt::format("rpca split in.y4m --alpha --foreground {}", name), 2, ".png, .tif, .mov, .webm or .mkv");
  }
  fail("rpca split in.y4m --alpha --mask a.mkv", 2, "--foreground");
}

TEST_F(Publishing, APlateKeepsTheProfileOfItsPhotosAndAMaskHasNone) {
  // Larger than one JPEG segment. Nothing reads more of it than its colour space.
  std::string profile(70'000, 'p');
  profile.replace(16, 4, "RGB ");
  io::FrameInfo info = clip[0].info().as("RGB");
  info.icc = std::make_shared<const std::string>(profile);
  for (const char* kind : {"png", "tif", "jpg"}) {
    std::filesystem::create_directory(kind);
    for (int i = 0; i < 3; ++i) write(fmt::format("{0}/{1}.{0}", kind, i), {io::convert(clip[20 * i], info)});
    for (const char* name : {"plate.png", "plate.tif", "plate.jpg"}) {
      succeed(fmt::format("rpca plate {} {} --overwrite", kind, name));
      EXPECT_TRUE(read_whole(name).at(0).info().fitting_icc() == profile) << kind << " to " << name;
    }
  }
  succeed("rpca split png --residual r%d.png");
  EXPECT_EQ(read_whole("r0.png").at(0).info().icc, nullptr);
}

TEST_F(Publishing, AnHdrClipGivesThePlateOfItsSdrCopyWhichItCanStartFrom) {
  ffmpeg("-i in.y4m -vf lutyuv=y=16+0.7*val -frames 41 sdr.y4m");
  succeed("rpca plate sdr.y4m sdr.png");
  // zscale has its own curves. Its HLG leaves out the display's gamma on luminance, hence the looser limit.
  for (const auto& [transfer, limit] : {std::pair{"smpte2084", 2.5}, {"arib-std-b67", 5.0}}) {
    SCOPED_TRACE(transfer);
    ffmpeg(
        fmt::format("-y -i sdr.y4m -vf zscale=min=170m:pin=709:tin=709:m=2020_ncl:p=2020:t={}:npl=203,"
                    "format=yuv420p10 -c:v ffv1 hdr.mkv",
                    transfer));
    succeed("rpca plate hdr.mkv hdr.png --overwrite");
    cv::Mat picture;
    to_image(read_whole("hdr.png").at(0)).convertTo(picture, CV_8U, 1.0 / 257);
    EXPECT_LT(cv::norm(picture, to_image(read_whole("sdr.png").at(0)), cv::NORM_L1) / (3 * 160 * 120), limit);

    succeed("rpca split hdr.mkv --empty-scene hdr.png --freeze --background a.mkv --overwrite");
    succeed("rpca split hdr.mkv --background b.mkv --overwrite");
    EXPECT_LT(difference({read_whole("a.mkv").at(40)}, {read_whole("b.mkv").at(40)}), 1);
  }
}

TEST_F(Publishing, TheBackdropRecipeKeepsTheWalkerAndReplacesTheRest) {
  ffmpeg("-f lavfi -i color=red:s=50x50 -frames 1 'red ! wall.png'");
  succeed("cp in.y4m 'my ! clip.y4m' && backdrop.sh my*.y4m red*.png 'new ! clip.mp4'");
  const Pictures made = read_whole("new ! clip.mp4");
  ASSERT_EQ(made.size(), clip.size());
  cv::Mat inside;
  cv::Mat near;
  cv::erode(as_mat(scene.mask(40)), inside, {}, {-1, -1}, 3);
  cv::dilate(as_mat(scene.mask(40)), near, {}, {-1, -1}, 3);
  EXPECT_LT(cv::norm(cv::mean(to_image(made[40]), ~near) - cv::Scalar{255, 0, 0}), 25);
  EXPECT_LT(cv::norm(to_image(made[40]), to_image(clip[40]), cv::NORM_L1, inside) / (3 * cv::countNonZero(inside)), 8);
  EXPECT_NE(run("backdrop.sh in.y4m red*.png new*.mp4").status, 0);
  EXPECT_EQ(read_whole("new ! clip.mp4").size(), clip.size());
}

TEST_F(Publishing, TheBlurRecipeBlursTheWalkerAndNothingElse) {
  Script script = street();
  script.actors = {crossing(2, 6, 0.5, {.width = 0.25, .height = 0.6, .texture = 25})};
  const Pictures sharp = render(script, 60);
  write("my ! clip.y4m", sharp);
  succeed("blur.sh my*.y4m 'new ! clip.mp4'");
  const Pictures made = read_whole("new ! clip.mp4");
  ASSERT_EQ(made.size(), sharp.size());
  const auto detail = [](const io::VideoFrame& picture, cv::Rect box) {
    cv::Mat slopes;
    cv::Laplacian(as_mat(frame_of(picture))(box), slopes, CV_32F, 5);
    return cv::norm(slopes);
  };
  const cv::Rect walker{68, 36, 24, 48};
  const cv::Rect wall{0, 0, 30, 120};
  EXPECT_LT(detail(made[40], walker), 0.3 * detail(sharp[40], walker));
  EXPECT_GT(detail(made[40], wall), 0.7 * detail(sharp[40], wall));
  EXPECT_GT(cv::mean(as_mat(frame_of(made[40]))(walker))[0], cv::mean(as_mat(frame_of(made[0]))(walker))[0] + 20);
  EXPECT_NE(run("blur.sh in.y4m new*.mp4").status, 0);
  EXPECT_EQ(run("blur.sh in.y4m b.mp4 '1,2'").status, 2);
}

}  // namespace
}  // namespace rpca::test
