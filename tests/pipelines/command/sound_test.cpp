// A file's sound, on its way into the outputs.
#include "commands/common/output.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

class Sound : public Video {
 protected:
  /// As `rpca split` passes it on, for at most `frames` frames.
  static void copy(io::ReadOptions options, const std::string& name, int frames = INT_MAX) {
    options.sound = true;
    const auto input = io::open_reader(options);
    cli::FileClaims claims{true};
    const auto output = cli::open_output(name, claims, io::Content::kScene, input->facts().sound);
    for (bool more = true; more && frames-- > 0;) {
      const auto picture = input->next();
      for (const io::Sound& sound : input->take_sound()) output->add_sound(sound);
      more = picture.has_value();
      if (more) output->write(*picture);
    }
    output->finish(cli::Ending::kComplete);
  }

  struct Heard {
    double length = 0;
    double loud_from = 0;
  };

  Heard listen(const std::string& name) {
    constexpr double kRate = 8000;
    ffmpeg(fmt::format("-i {} -ac 1 -ar {} -f u8 heard", name, kRate));
    const std::string samples = contents("heard");
    const auto loud = std::ranges::find_if(samples, [](std::uint8_t value) { return std::abs(value - 128) > 4; });
    return {static_cast<double>(samples.size()) / kRate, static_cast<double>(loud - samples.begin()) / kRate};
  }
};

TEST_F(Sound, AnyRateAndNumberOfChannelsIsKept) {
  for (const auto& [options, file] : {std::pair{"-ar 11025 -c:a adpcm_ima_wav", "in.avi"},
                                      {"-ac 4 -c:a pcm_s24le", "in.mkv"},
                                      {"-ac 6 -c:a ac3", "in.ts"},
                                      {"-ac 16 -c:a pcm_s16le", "in.mov"}}) {
    ffmpeg(fmt::format("-i in.y4m -f lavfi -i sine=d=2 -c:v mpeg4 {} {}", options, file));
    for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
      copy({.location = file}, name);
      EXPECT_NEAR(listen(name).length, 2, 0.06) << options << name;
    }
  }
}

TEST_F(Sound, SamplesThatAreNoNumbersDoNotCostTheOutput) {
  ffmpeg("-i in.y4m -f lavfi -i sine=d=2 -c:v mpeg4 -c:a pcm_f32le in.mov");
  std::string bytes = contents("in.mov");
  write_bytes("in.mov", bytes.replace(bytes.size() / 2, 8, 8, '\xff'));
  copy({.location = "in.mov"}, "a.mp4");
  EXPECT_NEAR(listen("a.mp4").length, 2, 0.06);
}

TEST_F(Sound, ItIsCutWithTheFramesAndStaysInStep) {
  write("in.y4m", walker("I420", 64, 48, 50));
  // The sound begins 2.5 s after the first frame.
  ffmpeg(fmt::format("-i in.y4m -itsoffset 2.5 -f lavfi -i sine=d=2.5 {} -c:a flac in.mkv", kH264));
  for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
    copy({.location = "in.mkv", .start = 2.2, .end = 4.2}, name);
    const Heard range = listen(name);
    EXPECT_NEAR(range.length, 2, 0.03) << name;
    EXPECT_NEAR(range.loud_from, 0.3, 0.01) << name;

    copy({.location = "in.mkv", .start = 3}, name, 10);
    const Heard stopped = listen(name);
    EXPECT_NEAR(stopped.length, 1, 0.2) << name;
    EXPECT_NEAR(stopped.loud_from, 0, 0.01) << name;
  }
}

}  // namespace
}  // namespace rpca::test
