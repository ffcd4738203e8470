// Footage without ground truth: where people only pass through, the median of the whole clip is the background.
#include <fmt/core.h>

#include <algorithm>

#include "cli/flags.hpp"
#include "commands.hpp"
#include "contenders.hpp"
#include "support/planes.hpp"
#include "support/scores.hpp"

namespace rpca::bench {
namespace {

constexpr int kFirstScoredFrame = 300;
constexpr double kFadeSeconds = 20;
constexpr double kFadeDepth = 1. / 3;

constexpr double kWrongBackgroundLevels = 25;
constexpr double kForegroundLevels = 40;
constexpr double kMostWrongBackground = 0.003;
constexpr double kLeastForegroundFound = 0.85;
constexpr double kMostCoverage = 0.08;

cv::Mat1f luma(const Frame& frame) { return test::unpack(frame)[0]; }

cv::Mat1f median_luma(const Video& video) {
  cv::Mat1b rows;
  for (const io::VideoFrame& picture : video) rows.push_back(cv::Mat1b{luma(to_frame(picture))}.reshape(1, 1));
  cv::Mat1b pixels = rows.t();
  cv::Mat1f median(video[0].format().height, video[0].format().width);
  for (int i = 0; i < pixels.rows; ++i) {
    std::nth_element(pixels[i], pixels[i] + pixels.cols / 2, pixels[i] + pixels.cols);
    median(i) = pixels(i, pixels.cols / 2);
  }
  return median;
}

/// The fade begins with the scored frames, so that all of it is scored.
std::vector<double> fade(const Video& video) {
  std::vector<double> gains;
  for (const io::VideoFrame& picture : video) {
    gains.push_back(1 - kFadeDepth * std::clamp((picture.time - video[kFirstScoredFrame].time) / kFadeSeconds, 0., 1.));
  }
  return gains;
}

void dim(Video& video, const std::vector<double>& gains) {
  for (std::size_t i = 0; i < video.size(); ++i) {
    test::Planes planes = test::unpack(to_frame(video[i]));
    for (cv::Mat1f& plane : planes) plane *= gains[i];
    copy_frame(video[i].format(), test::pack(planes, video[i].format()).view(), video[i].pixels());
  }
}

/// Prints one row, and returns whether it meets the bounds.
bool check(std::string_view light, const std::string& contender, const Video& video, const std::vector<double>& gains,
           const cv::Mat1f& median, const Settings& settings) {
  const Stage stage{video};
  const auto subtractor = make_contender(contender, stage, settings);
  const int scored = std::ssize(video) - kFirstScoredFrame;
  double wrong = 0;
  double coverage = 0;
  double most_coverage = 0;
  test::MaskScore score;
  for (int i = 0; i < std::ssize(video); ++i) {
    subtractor->prepare(i);
    subtractor->split(i);
    if (i < kFirstScoredFrame) continue;
    const cv::Mat1f expected = median * gains[i];
    const auto beyond = [&](const Frame& frame, double levels) {
      return test::to_frame(cv::abs(luma(frame) - expected) > levels);
    };
    wrong += test::coverage(beyond(subtractor->background(), kWrongBackgroundLevels)) / scored;
    score += test::score_mask(subtractor->mask(), beyond(to_frame(video[i]), kForegroundLevels));
    const double covered = test::coverage(subtractor->mask());
    coverage += covered / scored;
    most_coverage = std::max(most_coverage, covered);
  }
  const bool met =
      wrong < kMostWrongBackground && score.recall() >= kLeastForegroundFound && most_coverage < kMostCoverage;
  fmt::print("| {} | {} | {:.3f} | {:.1f} | {:.2f} | {:.2f} | {} |\n", light, contender, 100 * wrong,
             100 * score.recall(), 100 * coverage, 100 * most_coverage, met ? "yes" : "no");
  return met;
}

class MedianCommand : public cli::Command {
 public:
  cli::Usage usage() override {
    std::vector flags{list_flag("run", "The contenders, as for the accuracy command.", contenders_)};
    cli::append(flags, cli::settings_flags(settings_));
    return {"median",
            "Check backgrounds and masks against a clip's median, in its own light and while that fades by a third.",
            {cli::text_flag("video", "VIDEO", "Footage in which people only pass through, such as vtest.avi.", file_)},
            flags};
  }

  void run() override {
    Video video = decode(file_);
    if (video.size() <= kFirstScoredFrame) {
      throw std::runtime_error(fmt::format("{} needs more than {} frames", file_, kFirstScoredFrame));
    }
    const cv::Mat1f median = median_luma(video);
    fmt::print(
        "| Light | Contender | Wrong background % (< {:g}) | Foreground found % (>= {:g}) | Mean mask % | "
        "Largest mask % (< {:g}) | Met |\n| --- | --- | --- | --- | --- | --- | --- |\n",
        100 * kMostWrongBackground, 100 * kLeastForegroundFound, 100 * kMostCoverage);
    bool met = true;
    std::vector<double> gains(video.size(), 1);
    for (const std::string& name : contenders_) met &= check("steady", name, video, gains, median, settings_);
    gains = fade(video);
    dim(video, gains);
    for (const std::string& name : contenders_) met &= check("fading", name, video, gains, median, settings_);
    if (!met) throw std::runtime_error("a bound is not met");
  }

 private:
  std::string file_;
  std::vector<std::string> contenders_{"rpca", "split"};
  Settings settings_;
};

}  // namespace

std::unique_ptr<cli::Command> median_command() { return std::make_unique<MedianCommand>(); }

}  // namespace rpca::bench
