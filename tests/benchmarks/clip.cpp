#include "clip.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <opencv2/imgcodecs.hpp>

#include "media/input.hpp"
#include "plugins/video.hpp"
#include "support/planes.hpp"

namespace rpca::bench {
namespace {

namespace fs = std::filesystem;

// A cache file is a line of caps, and then the time, the duration and the pixels of each frame.
using Times = std::array<double, 2>;

void write_cache(const Video& video, const fs::path& file) {
  const gst::CapsPtr caps{gst_video_info_to_caps(&video.front().info())};
  const gst::TextPtr text{gst_caps_to_string(caps.get())};
  cli::Picture plain{gst::parse_caps(caps.get())};

  fs::create_directories(file.parent_path());
  const fs::path partial = fmt::format("{}.{}", file.string(), getpid());
  std::ofstream out{partial, std::ios::binary};
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << text.get() << '\n';
  for (const cli::Picture& picture : video) {
    const Times times{picture.time, picture.duration};
    copy_frame(picture.format(), picture.view(), plain.pixels());
    out.write(reinterpret_cast<const char*>(&times), sizeof times);
    out.write(reinterpret_cast<const char*>(plain.view().planes[0]), plain.info().size);
  }
  out.close();
  fs::rename(partial, file);
}

Video read_cache(const fs::path& file) {
  cli::start_gstreamer();
  std::ifstream in{file, std::ios::binary};
  std::string caps;
  std::getline(in, caps);
  const GstVideoInfo info = gst::parse_caps(gst::CapsPtr{gst_caps_from_string(caps.c_str())}.get());
  Video video;
  for (Times times; in.read(reinterpret_cast<char*>(&times), sizeof times);) {
    cli::Picture& picture = video.emplace_back(info);
    picture.time = times[0];
    picture.duration = times[1];
    in.read(reinterpret_cast<char*>(picture.pixels().planes[0]), info.size);
  }
  return video;
}

Video load_video(const fs::path& file, const fs::path& cache) {
  if (cache.empty()) return decode(file);
  const fs::path kept = cache / file.parent_path().filename() / file.stem();
  if (fs::exists(kept) && fs::last_write_time(kept) > fs::last_write_time(file)) return read_cache(kept);
  Video video = decode(file);
  write_cache(video, kept);
  return video;
}

void load_background(const fs::path& file, Clip& clip) {
  const cv::Mat stored = cv::imread(file, cv::IMREAD_UNCHANGED);
  if (stored.empty()) throw std::runtime_error(fmt::format("cannot read {}", file.string()));
  clip.background = test::to_frame(cv::imread(file, cv::IMREAD_COLOR));
  if (stored.channels() == 4) {
    cv::Mat alpha;
    cv::extractChannel(stored, alpha, 3);
    clip.background_scored = test::to_frame(alpha != 0);
  }
}

}  // namespace

std::vector<fs::path> find_clips(const fs::path& folder, const std::vector<std::string>& names) {
  std::vector<fs::path> clips;
  clips.reserve(names.size());
  for (const std::string& name : names) clips.push_back(folder / name);
  if (!names.empty()) return clips;
  for (const fs::path& clip : fs::directory_iterator{folder}) {
    if (fs::exists(clip / "truth.mkv")) clips.push_back(clip);
  }
  if (clips.empty()) throw std::runtime_error(fmt::format("{} has no folder with a truth.mkv", folder.string()));
  std::ranges::sort(clips, [](const fs::path& a, const fs::path& b) { return strcasecmp(a.c_str(), b.c_str()) < 0; });
  return clips;
}

Clip load_clip(const fs::path& folder, const fs::path& cache) {
  Clip clip;
  clip.name = folder.filename();
  clip.frames = load_video(folder / "input.mkv", cache);
  clip.truth = load_video(folder / "truth.mkv", cache);
  if (clip.truth.size() != clip.frames.size() || clip.truth[0].format() != clip.frames[0].format().mask_format()) {
    throw std::runtime_error(fmt::format("{}: the truth is not one grey frame for each input frame", clip.name));
  }
  for (int i = 0; i < std::ssize(clip.truth); ++i) {
    const cv::Mat1b truth = test::as_mat(clip.truth[i].format(), clip.truth[i].view());
    if (cv::countNonZero((truth == 0) | (truth == 255)) > 0) clip.scored.push_back(i);
  }
  if (clip.scored.empty()) throw std::runtime_error(fmt::format("{}: the truth scores no pixel", clip.name));
  if (fs::exists(folder / "background.png")) load_background(folder / "background.png", clip);
  return clip;
}

Video decode(const fs::path& file) {
  const auto input = cli::open_input({.location = file});
  Video video;
  while (const auto picture = input->next()) video.push_back(picture->clone());
  return video;
}

}  // namespace rpca::bench
