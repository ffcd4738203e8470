#include "clips.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "commands/common/output.hpp"
#include "io/frames/convert.hpp"
#include "support/scores.hpp"

namespace rpca::test {

namespace fs = std::filesystem;

Reading read(const io::ReadOptions& options) {
  Reading reading;
  try {
    const auto input = io::open_reader(options);
    while (const auto picture = input->next()) reading.pictures.push_back(*picture);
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
  Pictures pictures;
  for (int i = 0; i < frames; ++i) {
    io::VideoFrame& picture =
        pictures.emplace_back(io::FrameInfo{scene.format(), io::to_fraction(script.fps)}, scene.frame(i).view());
    picture.time = scene.time(i);
    picture.duration = 1 / script.fps;
  }
  return pictures;
}

Frame frame_of(const io::VideoFrame& picture) { return {picture.format(), picture.view()}; }

cv::Mat to_image(const io::VideoFrame& picture) {
  return io::plane_of(*to_pixel_format(picture, image_pixel_format(picture.info()))).clone();
}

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
  for (const io::VideoFrame& picture : pictures) times.push_back(static_cast<int>(std::lround(picture.time * 1000)));
  return times;
}

void write_bytes(const fs::path& path, const std::string& bytes) { std::ofstream{path, std::ios::binary} << bytes; }

InFolder::InFolder() {
  fs::create_directories(folder / "work");
  fs::current_path(folder / "work");
}

InFolder::~InFolder() { fs::current_path(earlier_); }

void InFolder::write(const std::string& name, const Pictures& pictures, io::Content content) {
  cli::FileClaims claims{true};
  const auto writer = cli::open_output(name, claims, content);
  for (const io::VideoFrame& picture : pictures) writer->write(picture);
  writer->finish(cli::Ending::kComplete);
}

void InFolder::ffmpeg(const std::string& arguments) {
  Child child{{"sh", "-c", "ffmpeg -nostdin -v error -y " + arguments}, folder / "ffmpeg"};
  ASSERT_EQ(child.exit_status(), 0) << arguments << '\n' << child.err();
}

std::string InFolder::listing(const fs::path& path) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator{path}) names.insert(entry.path().filename());
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
  return text;
}

}  // namespace rpca::test
