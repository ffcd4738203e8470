// The command and the recipes, run as a user runs them.
#include <fmt/core.h>

#include <csignal>

#include "command_fixture.hpp"
#include "io/frames/convert.hpp"
#include "rpca/options.hpp"
#include "support/scores.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

TEST_F(Command, SplitWritesEveryOutputAndFrameZeroHasNoGhost) {
  succeed(
      "rpca split in.y4m --background bg.mp4 --foreground fg.webm --mask m/%03d.png --residual r.mkv --preview p.mov");
  EXPECT_EQ(listing(), "bg.mp4 fg.webm in.y4m m p.mov r.mkv");
  for (const char* name : {"bg.mp4", "fg.webm", "r.mkv", "p.mov"}) {
    EXPECT_EQ(milliseconds(read_whole(name)), milliseconds(clip)) << name;
  }
  EXPECT_EQ(read_whole("p.mov").at(0).format().width, 320);
  EXPECT_LT(picture_error(frame_of(read_whole("bg.mp4").at(0)), scene.background(0)).share, 0.002);
  const Pictures masks = read_whole("m");
  ASSERT_EQ(masks.size(), 60);
  for (const int i : {0, 40}) EXPECT_GT(score_mask(frame_of(masks[i]), scene.mask(i)).f(), 0.85) << i;
}

TEST_F(Command, APipeAndAnyNumberOfThreadsGiveTheSameFramesAsAFile) {
  write("in.mkv", clip);
  for (const char* flags : {"", "--history 2 --lookahead 1"}) {
    succeed(fmt::format("rpca split in.mkv --background a.mkv --threads 3 --overwrite {}", flags));
    succeed(fmt::format("cat in.y4m | rpca split - --background - --threads 1 {} | cat >b.y4m", flags));
    EXPECT_TRUE(same_pixels(read_whole("a.mkv"), read_whole("b.y4m"))) << flags;
  }
}

TEST_F(Command, APauseATimeLapseAndALossOfColourLeaveTheMasksAsTheyWere) {
  Pictures paused = clip;
  Pictures lapse = clip;
  Pictures greying = clip;
  for (int i = 0; i < 60; ++i) {
    if (i >= 3) paused[i].time += 60;
    lapse[i].time = 10 * i;
    lapse[i].duration = 10;
    if (i >= 30) greying[i] = convert(convert(clip[i], clip[i].info().as("GRAY8")), clip[i].info());
  }
  for (const Pictures& pictures : {paused, lapse, greying}) {
    write("a.mkv", pictures);
    succeed("rpca split a.mkv --mask m.mkv --overwrite");
    const Pictures masks = read_whole("m.mkv");
    for (const int i : {0, 40}) {
      EXPECT_GT(score_mask(frame_of(masks.at(i)), scene.mask(i)).f(), 0.85) << i << " of " << pictures.back().time;
    }
  }
}

TEST_F(Command, ClipsThatBreakTheMathsGiveEmptyMasks) {
  write("frozen.y4m", Pictures(20, clip[0]));
  write("one.y4m", {clip[0]});
  write("black.y4m", render({.width = 2, .height = 2, .noise = 0, .lights = {{.gain = 0}}}, 20));
  for (const char* name : {"frozen.y4m", "one.y4m", "black.y4m"}) {
    succeed(fmt::format("rpca split {} --mask m.y4m --preview p.y4m --overwrite", name));
    const Pictures masks = read_whole("m.y4m");
    EXPECT_EQ(masks.size(), read_whole(name).size());
    for (const io::VideoFrame& mask : masks) EXPECT_EQ(coverage(frame_of(mask)), 0) << name;
  }
}

TEST_F(Command, APlateIsTheEmptySceneAtTheInputsDepth) {
  write("deep/%d.tif", render(street("GRAY16_LE"), 60));
  succeed("rpca plate in.y4m a.png && rpca plate deep 'b%d.png'");
  EXPECT_LT(picture_error(frame_of(read_whole("a.png").at(0)), scene.background(0)).mean, 1.5);
  const io::VideoFrame deep = read_whole("b%d.png").at(0);
  EXPECT_EQ(deep.format().pixel->bits, 16);
  EXPECT_LT(picture_error(frame_of(deep), scene.background(0)).mean, 1.5);
}

TEST_F(Command, EachMistakeGetsOneLineAndLeavesNothingBehind) {
  fail("rpca", 2, "no command");
  fail("rpca splat", 2, "'splat'");
  fail("rpca split in.y4m", 2, "nothing to do");
  fail("rpca split in.y4m --maks m.mkv", 2, "--maks");
  fail("rpca split in.y4m --mask m.mkv --sensitivity nan", 2, "sensitivity");
  fail("rpca split in.y4m --mask m.mkv --start 1:x", 2, "HH:MM:SS");
  fail("rpca split in.y4m --mask m.mkv --start 2 --end 0:01", 2, "later than --start");
  fail("rpca split in.y4m --background b.mp4 --mask m.gif", 2, "m.gif");
  fail("rpca split in.y4m --mask m.png", 2, "number field");
  fail("rpca split $'no\\nfile' --mask m.mkv", 1, "'no\\x0afile': No such file");
  fail("rpca split in.y4m --mask nowhere/m.mkv", 1, "cannot write 'nowhere/m.mkv'");
  fail("rpca split in.y4m --mask - >/dev/full", 1, "No space left");
  fail("rpca split in.y4m --background - | true", 1, "Broken pipe");
  fail("echo text | rpca split - --mask m.mkv", 1, "Y4M");
  fail("unset DISPLAY WAYLAND_DISPLAY; rpca split in.y4m --show", 1, "needs a display");
  fail(
      "(echo YUV4MPEG2 W1000 H1000 F100000:1 Cmono; for f in 1 2; do echo FRAME; head -c 1000000 /dev/zero; done) | "
      "rpca split - --mask m.mkv --lookahead 60",
      2, "half of the memory");
  fail("rpca plate in.y4m plate.mp4", 2, ".png");
  EXPECT_EQ(listing(), "in.y4m");
}

// The command learns from `history` seconds first, so it sees what the element sees once the look-ahead is as long.
TEST_F(Command, TheElementGivesTheSameMasksForTheSameLookAhead) {
  succeed("rpca split in.y4m --history 3 --lookahead 3 --mask m.mkv");
  succeed(
      "gst-launch-1.0 -q filesrc location=in.y4m ! y4mdec ! rpca output=mask history=3 lookahead=3 ! filesink "
      "location=theirs");
  std::string ours;
  for (const io::VideoFrame& mask : read_whole("m.mkv")) {
    const cv::Mat pixels = to_image(mask);
    ours.append(pixels.ptr<char>(), pixels.total());
  }
  EXPECT_GT(std::ranges::count(ours, '\xff'), 10'000);
  EXPECT_TRUE(ours == contents("theirs"));
}

TEST_F(Command, AModelOfAWebcamFitsBothTheElementAndTheCommand) {
  ffmpeg("-i in.y4m -c:v mjpeg -pix_fmt yuvj422p in.avi");
  succeed("gst-launch-1.0 -q filesrc location=in.avi ! avidemux ! jpegdec ! rpca save-model=model ! fakesink");
  succeed("rpca split in.avi --load-model model --mask m.mkv");
  EXPECT_GT(score_mask(frame_of(read_whole("m.mkv").at(40)), scene.mask(40)).f(), 0.8);
}

// Each pair is one video as two decoders give it. One frame is too few to learn from, so the model has to fit.
TEST_F(Command, AModelFitsTheSameVideoInAnotherPixelFormatOrRange) {
  ffmpeg("-i in.y4m -q:v 1 f%d.jpg -pix_fmt yuvj420p full.y4m -pix_fmt yuv444p 444.y4m -pix_fmt gray grey.y4m");
  ffmpeg("-i f%d.jpg f%d.png -c:v ffv1 -pix_fmt bgra bgra.mkv");
  std::string unmarked = contents("full.y4m");
  write_bytes("unmarked.y4m", unmarked.replace(unmarked.find("=FULL"), 5, "=LIMITED"));
  for (const auto& [saved, loaded] : {std::pair{"f%d.png", "f%d.jpg"},
                                      {"f%d.png", "bgra.mkv"},
                                      {"full.y4m", "f%d.png"},
                                      {"in.y4m", "444.y4m"},
                                      {"unmarked.y4m", "full.y4m"}}) {
    succeed(fmt::format("rpca split {} --frame-rate 10 --save-model model --background a.y4m --overwrite", saved));
    succeed(
        fmt::format("rpca split {} --frame-rate 10 --start 4 --end 4.1 --load-model model --background b.y4m --mask "
                    "m.png --overwrite",
                    loaded));
    EXPECT_GT(score_mask(frame_of(read_whole("m.png").at(0)), scene.mask(40)).f(), 0.8) << loaded;
    EXPECT_LT(difference(read_whole("b.y4m"), {read_whole("a.y4m").at(40)}), 1.5) << loaded;
  }
  fail("rpca split grey.y4m --load-model model --mask m.mkv", 1, "and the video is 160x120 GRAY8");
}

TEST_F(Command, OnlyAWindowStartsGStreamer) {
  succeed("GST_DEBUG=GST_INIT:4 rpca split in.y4m --background b.mp4");
  EXPECT_GT(occurrences(run("GST_DEBUG=GST_INIT:4 DISPLAY= rpca split in.y4m --end 0.1 --show").err, "GST_INIT"), 0);
}

TEST_F(Command, PicturesThatAreLeftOutAreNamed) {
  write("in/f%d.jpg", {clip[0], clip[1]});
  for (const char* name : {"in/a.HEIC", "in/b.heic", "in/notes.txt"}) write_bytes(name, "other");
  fail("rpca plate in a.png", 0, "without 2 pictures of a kind that is not supported: a.HEIC, b.heic");
  fail("rpca plate 'in/*.heic' b.png", 1, "only 1 picture of a kind that is not supported: b.heic");
}

TEST_F(Command, Y4mThatLosesTheColourMatrixSaysSo) {
  ffmpeg("-i in.y4m -frames:v 3 -colorspace bt709 in.mp4");
  fail("rpca split in.mp4 --background b.y4m --mask m.y4m", 0, "-colorspace bt709");
}

TEST_F(Command, NoOutputReplacesTheInputOrAnotherOutput) {
  fs::create_symlink("in.y4m", "soft.y4m");
  fs::create_hard_link("in.y4m", "hard.y4m");
  write("f%d.png", {clip[0], clip[1]});
  for (const char* line : {"split in.y4m --mask ./in.y4m", "split in.y4m --mask soft.y4m",
                           "split file://$PWD/in.y4m --mask in.y4m", "split in.y4m --mask hard.y4m",
                           "split - --mask in.y4m <in.y4m", "split '*.png' --mask f%d.png", "plate f%d.png f1.png",
                           "split in.y4m --save-model in.y4m", "split in.y4m --zones-picture f0.png --mask f%d.png"}) {
    fail(fmt::format("rpca {} --overwrite", line), 1, "is an input");
  }
  for (const char* outputs :
       {"a.mkv --background ../work/a.mkv", "- --background -", "m/%d.png --background m/%02d.png"}) {
    fail(fmt::format("rpca split in.y4m --overwrite --mask {}", outputs), 1, "two outputs");
  }
  EXPECT_EQ(listing(), "f0.png f1.png hard.y4m in.y4m soft.y4m");
  EXPECT_TRUE(same_pixels(read_whole("in.y4m"), clip));
}

TEST_F(Command, AnEarlierFileGoesOnlyWithOverwriteAndOnlyForAWholeResult) {
  for (const char* name : {"a.mkv", "f0.png"}) write_bytes(name, "earlier");
  write_bytes("cut.y4m", contents("in.y4m").substr(0, fs::file_size("in.y4m") / 2));
  for (const char* name : {"a.mkv", "f%d.png"}) {
    fail(fmt::format("rpca split in.y4m --background {}", name), 1, "--overwrite");
    fail(fmt::format("ulimit -f 8; rpca split in.y4m --background {} --overwrite", name), 1, "cannot write");
  }
  EXPECT_EQ(listing(), "a.mkv cut.y4m f0.png in.y4m");

  const Outcome outcome = run("rpca split cut.y4m --background a.mkv --foreground f%d.png --mask new.mkv --overwrite");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "got 29 frames, up to 2.90 s"), 1) << outcome.err;
  EXPECT_EQ(contents("a.mkv") + contents("f0.png"), "earlierearlier");
  EXPECT_EQ(read_whole("a.partial.mkv").size(), 29);
  EXPECT_EQ(read_whole("new.mkv").size(), 29);

  succeed("rpca split in.y4m --background a.mkv --overwrite");
  EXPECT_EQ(read_whole("a.mkv").size(), 60);
}

TEST_F(Command, AFileThatAppearsDuringTheRunIsNotReplaced) {
  fail("(cat in.y4m; echo theirs >m.y4m) | rpca split - --mask m.y4m --residual r.y4m", 1, "left in 'm.partial.y4m'");
  EXPECT_EQ(read_whole("r.y4m").size(), 60);
  EXPECT_EQ(contents("m.y4m"), "theirs\n");
  EXPECT_EQ(read_whole("m.partial.y4m").size(), 60);
}

TEST_F(Command, ASignalLeavesPlayableFiles) {
  for (const int signal : {SIGINT, SIGTERM}) {
    // The pipe stays open and silent after the last frame.
    Child child = start(fmt::format(
        "exec rpca split <(cat in.y4m; sleep 100) --history 1 --background {0}.mp4 --mask {0}/%d.png", signal));
    ASSERT_TRUE(eventually([&] { return fs::exists(fmt::format("{}/59.png", signal)); }));
    child.signal(signal);
    EXPECT_EQ(child.exit_status(), 128 + signal);
    EXPECT_EQ(child.err(), "rpca: stopped after 60 frames\n");
    EXPECT_EQ(read_whole(fmt::format("{}.mp4", signal)).size(), 60);
  }
}

TEST_F(Command, AHoleInASequenceIsNamedOnce) {
  write("in/%04d.png", {clip.begin(), clip.begin() + 12});
  fs::remove("in/0008.png");
  fail("rpca split in --mask out/%d.png", 0, "lacks 8;");
  EXPECT_EQ(listing("out"), "0.png 1.png 10.png 11.png 2.png 3.png 4.png 5.png 6.png 7.png 9.png");
}

TEST_F(Command, SoundThatEndsEarlyIsNamed) {
  succeed("ffmpeg -nostdin -v error -i in.y4m -f lavfi -i sine=d=3 in.mp4");
  fail("rpca split in.mp4 --background b.mp4", 0, "has sound only up to 3.0 s");
}

TEST_F(Command, ProgressShowsOnATerminal) {
  const Outcome outcome = run("script -qec 'rpca split in.y4m --mask m.y4m' /dev/null </dev/null");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_GE(occurrences(outcome.out, " fps  0:"), 1) << outcome.out;
}

TEST_F(Command, HelpAndCompletionKnowEveryOption) {
  const std::string help = run("rpca split --help").out;
  const auto complete = [&](const char* words) {
    return run(fmt::format(
                   "source <(rpca --bash-completion); COMP_WORDS=(rpca {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); "
                   "_rpca rpca \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}} \"",
                   words))
        .out;
  };
  const std::string flags = complete("split in.y4m --");
  for (const Option& option : options()) {
    EXPECT_GE(occurrences(help, fmt::format("\n  --{} ", option.name)), 1) << option.name;
    EXPECT_EQ(occurrences(flags, fmt::format("--{} ", option.name)), 1) << option.name;
  }
  EXPECT_EQ(complete("pl"), "plate \n");
  EXPECT_EQ(complete("split --method ar"), "arpca \n");
  EXPECT_EQ(occurrences(run("rpca --man-page").out, ".SH \"rpca plate\""), 1);
}

class Recipes : public Command {
 protected:
  Recipes() { write("Bob's \"cam\" ! a=b.mp4", {clip.begin(), clip.begin() + 10}); }

  /// How many frames a checksumsink showed.
  int shown(const std::string& line) {
    const Outcome outcome = run("SINK=checksumsink " + line);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return occurrences(outcome.out, "0:00:0");
  }
};

TEST_F(Recipes, DisplayShowsBothStreams) { EXPECT_EQ(shown("display.sh *.mp4"), 20); }

TEST_F(Recipes, CameraShowsALiveSource) {
  EXPECT_EQ(
      shown("SOURCE='videotestsrc is-live=true num-buffers=5 ! video/x-raw,framerate=5/1 ! jpegenc' camera.sh mask"),
      5);
}

TEST_F(Recipes, TheResidualKeepsAGlowInSixteenBitsUnlessLightIsLocal) {
  const Script script{.pixel = "GRAY16_LE", .fps = 10, .lights = {{.rise = {2, 2}, .gain = 1.2, .radius = 0.15}}};
  const Pictures glowing = render(script, 23);
  write("glow.mkv", glowing);
  succeed("residual.sh glow.mkv off && residual.sh glow.mkv on on");
  const auto middle = [](const io::VideoFrame& picture) { return cv::mean(to_image(picture)({70, 50, 20, 20}))[0]; };
  const auto kept = [&](const char* name) {
    return (middle(read_whole(name).at(22)) - 32768) / (middle(glowing.back()) - middle(glowing.front()));
  };
  EXPECT_NEAR(kept("off"), 1, 0.1);
  EXPECT_LT(kept("on"), 0.5);
}

TEST_F(Recipes, PeopleAreRemovedFromAHandheldClip) {
  Script script{.fps = 10, .actors = {crossing(1, 4)}, .shake = 0.02, .roll = 2};
  write("hand.mkv", render(script, 30));
  script.actors.clear();
  succeed("remove-people.sh hand.mkv 'no one.mp4'");
  const Pictures emptied = read_whole("no one.mp4");
  ASSERT_EQ(emptied.size(), 30);
  const Pictures empty = render(script, 30);
  EXPECT_LT(difference({emptied.begin() + 15, emptied.end()}, {empty.begin() + 15, empty.end()}), 4);
  EXPECT_NE(run("remove-people.sh hand.mkv 'no one.mp4'").status, 0);
}

TEST_F(Recipes, RecordWritesThreeFilesAndNeverOverAnother) {
  succeed("record.sh *.mp4 'my ! folder'");
  for (const char* name : {"background.mp4", "foreground.mp4", "mask.mkv"}) {
    EXPECT_EQ(read_whole(fs::path{"my ! folder"} / name).size(), 10) << name;
  }
  EXPECT_NE(run("record.sh *.mp4 'my ! folder'").status, 0);
}

}  // namespace
}  // namespace rpca::test
