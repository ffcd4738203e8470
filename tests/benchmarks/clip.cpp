#include "clip.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <opencv2/imgcodecs.hpp>

#include "io/read/reader.hpp"
#include "support/planes.hpp"

namespace rpca::bench {
namespace {

namespace fs = std::filesystem;

// A cache file is a line that describes the frames, and then the time, the duration and the rows of each.
using Times = std::array<double, 2>;

template <class Byte>
void for_each_row(const VideoFormat& format, BasicFrameView<Byte> view, auto transfer) {
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    for (int y = 0; y < format.plane_rows(plane); ++y) transfer(view.row(plane, y), format.plane_row_bytes(plane));
  }
}

void write_cache(const Video& video, const fs::path& file) {
  const VideoFormat& format = video.front().format();
  fs::create_directories(file.parent_path());
  const fs::path partial = fmt::format("{}.{}", file.string(), getpid());
  std::ofstream out{partial, std::ios::binary};
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << fmt::format("{} {} {} {:d}\n", format.pixel->name, format.width, format.height, format.full_range);
  for (const io::VideoFrame& picture : video) {
    const Times times{picture.time, picture.duration};
    out.write(reinterpret_cast<const char*>(&times), sizeof times);
    for_each_row(format, picture.view(),
                 [&](auto* row, int bytes) { out.write(reinterpret_cast<const char*>(row), bytes); });
  }
  out.close();
  fs::rename(partial, file);
}

Video read_cache(const fs::path& file) {
  std::ifstream in{file, std::ios::binary};
  std::string pixel;
  VideoFormat format;
  (in >> pixel >> format.width >> format.height >> format.full_range).ignore();
  format.pixel = &pixel_format(pixel);
  Video video;
  for (Times times; in.read(reinterpret_cast<char*>(&times), sizeof times);) {
    io::VideoFrame& picture = video.emplace_back(io::FrameInfo{format});
    picture.time = times[0];
    picture.duration = times[1];
    for_each_row(format, picture.pixels(), [&](auto* row, int bytes) { in.read(reinterpret_cast<char*>(row), bytes); });
  }
  return video;
}

Video load_video(const fs::path& file, const fs::path& cache) {
  if (cache.empty()) return decode(file);
  const fs::path kept = cache / file.parent_path().filename() / file.filename().replace_extension(".frames");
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
  const auto input = io::open_reader({.location = file});
  Video video;
  while (const auto picture = input->next()) video.push_back(*picture);
  return video;
}

}  // namespace rpca::bench
