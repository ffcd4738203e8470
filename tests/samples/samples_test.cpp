#include <glib.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr const char* kLibrary = SAMPLE_PROGRAMS "/library";
constexpr const char* kBoxes = SAMPLE_PROGRAMS "/boxes";
constexpr const char* kNumpy = SAMPLE_SOURCES "/numpy_masks.py";
constexpr const char* kClip = SAMPLE_SOURCES "/campus.mp4";
constexpr int kClipFrames = 200;

struct Printed {
  int status = -1;
  std::vector<std::string> lines;
  std::string errors;

  [[nodiscard]] auto count(const char* words) const {
    return std::ranges::count_if(lines, [&](const std::string& line) { return line.find(words) != line.npos; });
  }
};

Printed run_sample(const char* program, const char* video) {
  const char* arguments[] = {program, video, nullptr};
  g_autofree char* output = nullptr;
  g_autofree char* errors = nullptr;
  Printed printed;
  if (!g_spawn_sync(nullptr, const_cast<char**>(arguments), nullptr, G_SPAWN_DEFAULT, nullptr, nullptr, &output,
                    &errors, &printed.status, nullptr)) {
    throw std::runtime_error(std::string{"cannot start "} + program);
  }
  std::istringstream text{output};
  for (std::string line; std::getline(text, line);) printed.lines.push_back(line);
  printed.errors = errors;
  return printed;
}

TEST(Samples, TheLibraryFindsWalkersInOpenCvFrames) {
  const Printed printed = run_sample(kLibrary, kClip);
  ASSERT_EQ(printed.status, 0) << printed.errors;
  EXPECT_EQ(printed.lines.size(), kClipFrames);
  EXPECT_LT(printed.count(" 0 objects"), kClipFrames / 4);
}

TEST(Samples, AnApplicationGetsBoxesAndMessages) {
  const Printed printed = run_sample(kBoxes, kClip);
  ASSERT_EQ(printed.status, 0) << printed.errors;
  EXPECT_GT(printed.count(": box "), kClipFrames);
  EXPECT_EQ(printed.count("motion-start"), 1);
  EXPECT_EQ(printed.count("motion-end"), 1);
}

TEST(Samples, PythonGetsEveryMask) {
  const Printed printed = run_sample(kNumpy, kClip);
  ASSERT_EQ(printed.status, 0) << printed.errors;
  int frames = 0;
  int busiest = 0;
  std::sscanf(printed.lines.at(0).c_str(), "%d frames; the busiest pixel, %*d,%*d, is foreground in %d", &frames,
              &busiest);
  EXPECT_EQ(frames, kClipFrames);
  EXPECT_GT(busiest, 10);
}

TEST(Samples, FailOnAMissingFile) {
  for (const char* program : {kLibrary, kBoxes, kNumpy}) {
    const Printed printed = run_sample(program, SAMPLE_SOURCES "/missing.mp4");
    EXPECT_NE(printed.status, 0) << program;
    EXPECT_NE(printed.errors, "") << program;
  }
}

}  // namespace
