#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <map>

#include "accuracy.hpp"
#include "cli/flags.hpp"
#include "commands.hpp"
#include "plot.hpp"
#include "timing.hpp"

namespace rpca::bench {
namespace {

struct Size {
  std::string_view name;
  cv::Size pixels;
};

const std::array kSizes{Size{"320x240", {320, 240}}, Size{"640x360", {640, 360}}, Size{"720p", {1280, 720}},
                        Size{"1080p", {1920, 1080}}, Size{"4K", {3840, 2160}}};
const Size kFormatSize = kSizes[2];
const Size kHeadlineSize = kSizes[3];

constexpr int kLoopFrames = 120;
constexpr int kFormatLoopFrames = 30;
/// The peers are slow, so at large sizes they stop after this many pixels, or after kLeastPeerFrames.
constexpr double kPeerPixels = 120e6;
constexpr int kLeastPeerFrames = 24;

bool has(const std::vector<std::string>& list, std::string_view word) {
  return std::ranges::find(list, word) != list.end();
}

void print_header(std::string_view title, std::initializer_list<std::string_view> columns) {
  fmt::print("\n{}\n\n|", title);
  for (const std::string_view column : columns) fmt::print(" {} |", column);
  fmt::print("\n|");
  for (std::size_t i = 0; i < columns.size(); ++i) fmt::print(" --- |");
  fmt::print("\n");
}

/// Holds a scope to the kernels for AVX2 and below. Better targets have lower bits.
struct NoWiderThanAvx2 {
  NoWiderThanAvx2() { hwy::DisableTargets(HWY_AVX2 - 1); }
  ~NoWiderThanAvx2() { hwy::DisableTargets(0); }
};

struct Source {
  std::string name;
  Footage footage;
};

class SpeedCommand : public cli::Command {
 public:
  cli::Usage usage() override {
    std::vector flags{
        list_flag("tables", "The tables to print.", tables_),
        list_flag("sizes", "The rows of the sizes and masks tables.", sizes_),
        list_flag("cores", "The rows of the sizes table.", cores_),
        list_flag("through", "The same.", through_),
        list_flag("formats", "The rows of the formats table. All by default.", formats_),
        cli::number_flag("seconds", "Stream time of each run. The second half is the steady state.", seconds_, 1, 3600),
        cli::switch_flag("short", "Only the library at 1080p on one core, without the peers.", short_),
        cli::switch_flag("cpu-time", "Count CPU time, which other programs disturb less. For one core.", cpu_time_),
        cli::switch_flag("whole-peers", "Run the peers on every frame at large sizes too.", whole_peers_),
        cli::text_flag("plot", "FILE", "Draw accuracy against speed as SVG. Needs --clips.", plot_),
        cli::text_flag("clips", "FOLDER", "Clips with ground truth, as the accuracy command takes them.", clips_)};
    cli::append(flags, cli::settings_flags(settings_));
    cli::Flag videos = list_flag("videos", "Real footage, with commas between the files.", videos_);
    videos.value_name = "VIDEOS";
    return {"speed", "Time the library and the elements beside other background subtractors.", {videos}, flags};
  }

  void run() override {
    if (!plot_.empty() && clips_.empty()) throw cli::UsageError("--plot needs --clips");
    if (videos_.empty()) throw cli::UsageError("no footage given");
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const std::filesystem::path file : videos_) {
      const std::string name = file.stem() == "input" ? file.parent_path().filename() : file.stem();
      sources_.push_back({name, Footage{file, kLoopFrames}});
    }
    if (short_) {
      print_short();
      return;
    }
    fmt::print("Milliseconds for each frame, in the steady state unless marked. Kernels for {}.\n",
               hwy::TargetName(hwy::SupportedTargets() & -hwy::SupportedTargets()));
    if (has(tables_, "memory")) print_memory();
    if (has(tables_, "sizes")) print_sizes();
    if (has(tables_, "masks")) print_masks();
    if (has(tables_, "peers") || !plot_.empty()) print_peers();
    if (has(tables_, "formats")) print_formats();
    if (!plot_.empty()) draw_plot();
  }

 private:
  [[nodiscard]] Trial trial(int cores) const {
    return {cores, cvRound(seconds_ * Footage::kFrameRate), cpu_time_ ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC};
  }

  [[nodiscard]] Trial peer_trial(int cores, const Size& size) const {
    Trial shorter = trial(cores);
    const int affordable = std::max<int>(kLeastPeerFrames, kPeerPixels / size.pixels.area());
    if (!whole_peers_) shorter.frames = std::min(shorter.frames, affordable);
    return shorter;
  }

  [[nodiscard]] Timing time_ours(std::string_view through, const Footage& footage, const Trial& how) const {
    return through == "library" ? time_library(footage, settings_, how)
                                : time_element(through, footage, settings_, how);
  }

  void print_short() const {
    for (const auto& [name, original] : sources_) {
      const Timing ours = time_ours("library", original.scaled(kHeadlineSize.pixels), trial(1));
      fmt::print("{}: {:.3f} ms at the start, {:.3f} ms steady\n", name, ours.start, ours.steady);
    }
  }

  void print_memory() const {
    const double without = pipeline_peak_megabytes(videos_[0], false);
    const double with = pipeline_peak_megabytes(videos_[0], true);
    print_header("Peak memory in MB at 1080p I420.", {"Pipeline with rpcasplit", "Without", "The element"});
    fmt::print("| {:.0f} | {:.0f} | {:.0f} |\n", with, without, with - without);
  }

  void print_sizes() const {
    print_header(
        "I420; our three outputs against the peers' mask alone.",
        {"Footage", "Size", "Cores", "Through", "Start", "Steady", "MOG2", "CNT", "x MOG2", "x CNT", "x one core"});
    for (const Source& source : sources_) {
      for (const Size& size : kSizes) {
        if (has(sizes_, size.name)) print_size(source, size);
      }
    }
  }

  void print_size(const Source& source, const Size& size) const {
    const Footage footage = source.footage.scaled(size.pixels);
    std::map<std::string, double> on_one_core;
    for (const std::string& count : cores_) {
      const int cores = std::stoi(count);
      const double mog2 = time_opencv("mog2", "BGR", footage, peer_trial(cores, size)).steady;
      const double cnt = time_opencv("cnt", "GRAY8", footage, peer_trial(cores, size)).steady;
      for (const std::string& through : through_) {
        const auto [start, steady] = time_ours(through, footage, trial(cores));
        if (cores == 1) on_one_core[through] = steady;
        const bool scales = cores > 1 && on_one_core.contains(through);
        fmt::print("| {} | {} | {} | {} | {:.3f} | {:.3f} | {:.2f} | {:.2f} | {:.1f} | {:.1f} | {} |\n", source.name,
                   size.name, cores, through, start, steady, mog2, cnt, mog2 / steady, cnt / steady,
                   scales ? fmt::format("{:.2f}", on_one_core[through] / steady) : "");
      }
    }
  }

  void print_masks() const {
    print_header("I420 on one core; our mask and tracks against the peers' mask.",
                 {"Footage", "Size", "Ours", "CNT", "x CNT", "MOG2 on grey at a quarter of each side", "x that"});
    for (const auto& [name, original] : sources_) {
      for (const Size& size : kSizes) {
        if (!has(sizes_, size.name)) continue;
        const Footage footage = original.scaled(size.pixels);
        const Size small{"", size.pixels / 8 * 2};
        const double ours = time_library(footage, settings_, trial(1), Wanted::kMask).steady;
        const double cnt = time_opencv("cnt", "GRAY8", footage, peer_trial(1, size)).steady;
        const double mog2 = time_opencv("mog2", "GRAY8", footage.scaled(small.pixels), peer_trial(1, small)).steady;
        fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.2f} | {:.3f} | {:.2f} |\n", name, size.name, ours, cnt, cnt / ours,
                   mog2, mog2 / ours);
      }
    }
  }

  void print_peers() {
    print_header("1080p I420 on one core.", {"Footage", "Peer", "Time", "Ours", "Time", "Ratio"});
    const Trial peer = peer_trial(1, kHeadlineSize);
    for (const auto& [name, original] : sources_) {
      const Footage footage = original.scaled(kHeadlineSize.pixels);
      const auto record = [&](const std::string& contender, const Timing& timing) {
        mean_times_[contender] += timing.steady / sources_.size();
        return timing.steady;
      };
      const auto row = [&name = name](std::string_view them, double their_time, std::string_view us, double our_time) {
        fmt::print("| {} | {} | {:.2f} | {} | {:.3f} | {:.1f} |\n", name, them, their_time, us, our_time,
                   their_time / our_time);
      };
      const double library = record("rpca", time_ours("library", footage, trial(1)));
      const double mog2 = record("mog2", time_opencv("mog2", "BGR", footage, peer));
      row("MOG2", mog2, "library", library);
      row("MOG2 on grey", time_opencv("mog2", "GRAY8", footage, peer).steady, "library", library);
      row("KNN", record("knn", time_opencv("knn", "BGR", footage, peer)), "library", library);
      row("CNT", record("cnt", time_opencv("cnt", "GRAY8", footage, peer)), "library", library);
      row("segmentation", record("segmentation", time_segmentation(footage, peer)), "rpca element",
          time_ours("rpca", footage, trial(1)).steady);
      const NoWiderThanAvx2 limit;
      row("MOG2", mog2, "library, AVX2 only", time_ours("library", footage, trial(1)).steady);
    }
  }

  void print_formats() const {
    print_header(fmt::format("{} at {} on one core.", sources_[0].name, kFormatSize.name),
                 {"Format", "Through", "Steady", "For each byte, against I420"});
    const Footage i420 = sources_[0].footage.scaled(kFormatSize.pixels);
    Trial half_length = trial(1);  // There are many formats, and only their ratios matter.
    half_length.frames /= 2;
    std::map<std::string, double> i420_cost;
    for (const PixelFormat& pixel : pixel_formats()) {
      if (!formats_.empty() && pixel.name != "I420" && !has(formats_, pixel.name)) continue;
      const Footage footage = i420.converted(pixel, kFormatLoopFrames);
      for (const std::string& through : through_) {
        const double steady = time_ours(through, footage, half_length).steady;
        const double cost = steady / footage[0].format().frame_bytes();
        if (pixel.name == "I420") i420_cost[through] = cost;
        fmt::print("| {} | {} | {:.3f} | {:.2f} |\n", pixel.name, through, steady, cost / i420_cost.at(through));
      }
    }
  }

  void draw_plot() const {
    const std::map<std::string, std::string> labels{
        {"rpca", "gst-rpca"}, {"mog2", "MOG2"}, {"knn", "KNN"}, {"cnt", "CNT"}, {"segmentation", "segmentation"}};
    const auto folders = find_clips(clips_, {});
    std::map<std::string, double> mean_f;
    for (const std::filesystem::path& folder : folders) {
      const Clip clip = load_clip(folder, {});
      for (const auto& [name, label] : labels)
        mean_f[name] += measure_accuracy(clip, name, settings_, {}).f / folders.size();
    }
    print_header("The plot.", {"Contender", "1080p frames a second", "Mean F"});
    std::vector<PlotPoint> points;
    for (const auto& [name, label] : labels) {
      points.push_back({label, 1000 / mean_times_.at(name), mean_f[name], name == "rpca"});
      fmt::print("| {} | {:.0f} | {:.3f} |\n", label, points.back().frames_per_second, points.back().f);
    }
    write_plot(points, plot_);
  }

  std::vector<std::string> videos_;
  std::vector<std::string> tables_{"memory", "sizes", "masks", "peers", "formats"};
  std::vector<std::string> sizes_{"320x240", "640x360", "720p", "1080p", "4K"};
  std::vector<std::string> cores_{"1", "2"};
  std::vector<std::string> through_{"library", "rpcasplit"};
  std::vector<std::string> formats_;
  double seconds_ = 40;
  bool short_ = false;
  bool cpu_time_ = false;
  bool whole_peers_ = false;
  std::string plot_;
  std::string clips_;
  Settings settings_;

  std::vector<Source> sources_;
  std::map<std::string, double> mean_times_;
};

}  // namespace

std::unique_ptr<cli::Command> speed_command() { return std::make_unique<SpeedCommand>(); }

}  // namespace rpca::bench
