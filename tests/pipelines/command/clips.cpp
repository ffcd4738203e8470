#include "clips.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "media/frame_feed.hpp"
#include "media/writer.hpp"
#include "support/scores.hpp"

namespace rpca::test {

namespace fs = std::filesystem;

Reading read(const cli::InputOptions& options) {
  Reading reading;
  try {
    const auto input = cli::open_input(options);
    while (const auto picture = input->next()) reading.pictures.push_back(picture->clone());
  } catch (const std::exception& error) {
    reading.problem = error.what();
  }
  return reading;
}

Pictures read_whole(const fs::path& location) {
  const Reading reading = read({.location = location});
  EXPECT_EQ(reading.problem, "");
  return reading.pictures;
}

Pictures render(const Script& script, int frames) {
  const SyntheticScene scene{script};
  GstVideoInfo info = cli::video_info(scene.format());
  gst_util_double_to_fraction(script.fps, &info.fps_n, &info.fps_d);
  Pictures pictures;
  for (int i = 0; i < frames; ++i) {
    cli::Picture& picture = pictures.emplace_back(info);
    copy_frame(scene.format(), scene.frame(i).view(), picture.pixels());
    picture.time = scene.time(i);
    picture.duration = 1 / script.fps;
  }
  return pictures;
}

Frame frame_of(const cli::Picture& picture) { return {picture.format(), picture.view()}; }

double difference(const Pictures& a, const Pictures& b) {
  if (a.empty() || a.size() != b.size() || a[0].format().mask_format() != b[0].format().mask_format()) return kForever;
  double worst = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    worst = std::max(worst, picture_error(frame_of(a[i]), frame_of(b[i])).mean);
  return worst;
}

bool same_pixels(const Pictures& a, const Pictures& b) {
  return !a.empty() && std::ranges::equal(a, b, identical, frame_of, frame_of);
}

std::vector<int> milliseconds(const Pictures& pictures) {
  std::vector<int> times;
  for (const cli::Picture& picture : pictures) times.push_back(static_cast<int>(std::lround(picture.time * 1000)));
  return times;
}

void write_bytes(const fs::path& path, const std::string& bytes) { std::ofstream{path, std::ios::binary} << bytes; }

InFolder::InFolder() {
  cli::start_gstreamer();
  fs::create_directories(folder / "work");
  fs::current_path(folder / "work");
}

InFolder::~InFolder() { fs::current_path(earlier_); }

void InFolder::launch(const std::string& description) {
  cli::Pipeline pipeline{description};
  pipeline.play();
  while (!pipeline.ended()) {
    const auto problem = pipeline.next_problem(std::chrono::seconds{1});
    if (problem && problem->fatal) throw std::runtime_error(problem->text);
  }
}

void InFolder::write(const std::string& name, const Pictures& pictures) {
  cli::FileClaims claims{true};
  const auto writer = cli::open_writer(name, claims);
  for (const cli::Picture& picture : pictures) writer->write(picture);
  writer->finish(cli::Ending::kComplete);
}

void InFolder::encode(const Pictures& pictures, const std::string& rest) {
  cli::FrameFeed feed{pictures.at(0).info(), rest};
  feed.pipeline().play();
  for (const cli::Picture& picture : pictures) feed.push(picture);
  feed.drain();
}

std::string InFolder::listing(const fs::path& path) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator{path}) names.insert(entry.path().filename());
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
  return text;
}

}  // namespace rpca::test
