#include "accuracy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "cli/flags.hpp"
#include "clocks.hpp"
#include "commands.hpp"
#include "contact_sheet.hpp"
#include "contenders.hpp"
#include "support/scores.hpp"

namespace rpca::bench {
namespace {

void score_background(const Frame& background, const Clip& clip, Accuracy& accuracy) {
  if (!background.view() || !clip.background.view()) return;
  const test::PictureError error = test::picture_error(background, clip.background, clip.background_scored);
  accuracy.age = error.mean;
  accuracy.peps = 100 * error.share;
}

Accuracy measure_plate(const Clip& clip, const Stage& stage, const Settings& settings,
                       const std::filesystem::path& sheet) {
  if (!clip.background.view()) return {};
  const WorkClock clock;
  const Frame plate = make_plate(stage, settings);
  Accuracy accuracy{.milliseconds = 1000 * clock.elapsed() / clip.frames.size()};
  score_background(plate, clip, accuracy);
  if (!sheet.empty()) write_plate_sheet(plate, clip.background, sheet);
  return accuracy;
}

struct Figure {
  const char* title;
  double Accuracy::* value;
};

constexpr std::array kFigures{
    Figure{"F", &Accuracy::f},
    Figure{"Precision", &Accuracy::precision},
    Figure{"Recall", &Accuracy::recall},
    Figure{"Found", &Accuracy::found},
    Figure{"Real", &Accuracy::real},
    Figure{"Object F", &Accuracy::object_f},
    Figure{"AGE", &Accuracy::age},
    Figure{"pEPs %", &Accuracy::peps},
    Figure{"ms/frame", &Accuracy::milliseconds},
};

/// Each figure is averaged over the clips that have it.
Accuracy mean(const std::vector<Accuracy>& clips) {
  Accuracy result;
  for (const Figure& figure : kFigures) {
    double sum = 0;
    int count = 0;
    for (const Accuracy& clip : clips) {
      if (std::isnan(clip.*figure.value)) continue;
      sum += clip.*figure.value;
      ++count;
    }
    if (count > 0) result.*figure.value = sum / count;
  }
  return result;
}

void print_heading() {
  fmt::print("| {:<15} | {:<12} |", "Clip", "Contender");
  for (const Figure& figure : kFigures) fmt::print(" {:>9} |", figure.title);
  fmt::print("\n| {:-<15} | {:-<12} |", "", "");
  for (std::size_t i = 0; i < kFigures.size(); ++i) fmt::print(" {:->9} |", ":");
  fmt::print("\n");
}

void print_row(std::string_view clip, std::string_view contender, const Accuracy& accuracy) {
  if (std::isnan(accuracy.milliseconds)) return;
  fmt::print("| {:<15} | {:<12} |", clip, contender);
  for (const Figure& figure : kFigures) {
    fmt::print(" {:>9} |", std::isnan(accuracy.*figure.value) ? "" : fmt::format("{:.3f}", accuracy.*figure.value));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

cli::Flag inset_flag(cv::Size& target) {
  const auto set = [&target](const std::string& text) {
    std::istringstream words{text};
    char times = 0;
    words >> target.width >> times >> target.height;
    if (!words || !words.eof() || times != 'x' || target.empty()) {
      throw std::invalid_argument(fmt::format("--inset takes a size such as 1920x1080, not '{}'", text));
    }
  };
  return {"inset", "WxH", "Show each clip, unscaled, inside a noisy frame of this size. Only the clip is scored.", set};
}

class AccuracyCommand : public cli::Command {
 public:
  cli::Usage usage() override {
    std::vector flags{
        list_flag("clips", "The clips to run, by folder name. All of them by default.", clips_),
        list_flag("run",
                  "The contenders: rpca (causal, as the elements), split (as on a file), plate, mog2, knn, cnt, "
                  "segmentation.",
                  contenders_),
        inset_flag(inset_),
        cli::text_flag("sheets", "DIR", "Write a contact sheet for each clip and contender here.", sheets_),
        list_flag("frames", "The frame numbers that the sheets show, in place of the worst.", frames_),
        cli::text_flag("cache", "DIR", "Keep decoded frames here, so that the next run starts at once.", cache_)};
    cli::append(flags, cli::settings_flags(settings_));
    return {"accuracy",
            "Score masks and backgrounds against ground truth, beside other background subtractors.",
            {cli::text_flag("folder", "FOLDER",
                            "Holds a folder for each clip, with input.mkv, truth.mkv and perhaps background.png.",
                            folder_)},
            flags};
  }

  void run() override {
    cv::setNumThreads(1);
    SheetOptions sheets{sheets_, {}};
    for (const std::string& frame : frames_) sheets.frames.push_back(std::stoi(frame));
    const auto folders = find_clips(folder_, clips_);

    print_heading();
    std::vector<std::vector<Accuracy>> results(contenders_.size());
    for (const std::filesystem::path& folder : folders) {
      const Clip clip = load_clip(folder, cache_);
      for (std::size_t i = 0; i < contenders_.size(); ++i) {
        results[i].push_back(measure_accuracy(clip, contenders_[i], settings_, sheets, inset_));
        print_row(clip.name, contenders_[i], results[i].back());
      }
    }
    for (std::size_t i = 0; i < contenders_.size(); ++i) print_row("mean", contenders_[i], mean(results[i]));
  }

 private:
  std::string folder_;
  std::vector<std::string> clips_;
  std::vector<std::string> contenders_{"rpca", "split", "plate", "mog2", "knn"};
  cv::Size inset_;
  std::string sheets_;
  std::vector<std::string> frames_;
  std::string cache_;
  Settings settings_ = [] {
    Settings settings;
    settings.threads = 1;  // The output is the same, and no CPU time goes on waiting threads.
    return settings;
  }();
};

}  // namespace

Accuracy measure_accuracy(const Clip& clip, const std::string& contender, const Settings& settings,
                          const SheetOptions& sheets, cv::Size inset) {
  const auto file = sheets.folder.empty() ? "" : sheets.folder / fmt::format("{}-{}.png", clip.name, contender);
  const Stage stage{clip.frames, inset};
  if (contender == "plate") return measure_plate(clip, stage, settings, file);

  ContactSheet sheet{clip, sheets.frames};
  test::MaskScore total;
  test::ObjectScore objects;
  WorkClock clock;
  const auto subtractor = make_contender(contender, stage, settings);
  for (int i = 0; i < std::ssize(clip.frames); ++i) {
    clock.untimed([&] { subtractor->prepare(i); });
    subtractor->split(i);
    if (!std::ranges::binary_search(clip.scored, i)) continue;
    clock.untimed([&] {
      const Frame mask = subtractor->mask();
      const Frame truth = to_frame(clip.truth[i]);
      const test::MaskScore score = test::score_mask(mask, truth);
      total += score;
      objects += test::score_objects(mask, truth);
      if (!file.empty()) sheet.add(i, score, *subtractor);
    });
  }
  Accuracy accuracy{.f = total.f(),
                    .precision = total.precision(),
                    .recall = total.recall(),
                    .found = objects.found(),
                    .real = objects.real(),
                    .object_f = objects.f(),
                    .milliseconds = 1000 * clock.elapsed() / clip.frames.size()};
  score_background(subtractor->background(), clip, accuracy);
  if (!file.empty()) sheet.write(file);
  return accuracy;
}

std::unique_ptr<cli::Command> accuracy_command() { return std::make_unique<AccuracyCommand>(); }

}  // namespace rpca::bench
