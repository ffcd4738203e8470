#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ground.hpp"
#include "rig.hpp"

namespace rpca::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// The events in `lines` whose kind begins with `kind`. A line that is not yet whole is left out.
inline std::vector<Json> events_in(const std::string& lines, const std::string& kind = "") {
  std::vector<Json> events;
  std::istringstream stream{lines.substr(0, lines.rfind('\n') + 1)};
  for (std::string line; std::getline(stream, line);) {
    Json event = Json::parse(line);
    if (event.at("event").get<std::string>().starts_with(kind)) events.push_back(std::move(event));
  }
  return events;
}

/// Runs `rpca watch` on a file, where every time is exact.
class WatchFile : public WithFolder {
 protected:
  /// 10 frames a second of odd size. Someone crosses the lower half for two seconds from each of `entries` on. From
  /// the second `covered` on, the picture is black.
  void make_video(int seconds, const std::vector<int>& entries, int covered = 1000) {
    constexpr int kWidth = 97;
    constexpr int kHeight = 65;
    video = folder / "yard.y4m";
    std::string empty(std::size_t{kWidth} * kHeight, '\0');
    for (int i = 0; i < kWidth * kHeight; ++i) empty[i] = static_cast<char>(ground(i % kWidth, i / kWidth));
    std::ofstream file{video, std::ios::binary};
    file << "YUV4MPEG2 W97 H65 F10:1 Cmono\n";
    for (int frame = 0; frame < 10 * seconds; ++frame) {
      std::string pixels = frame < 10 * covered ? empty : std::string(empty.size(), '\0');
      for (const int entry : entries) {
        const int step = frame - (10 * entry);
        for (int y = 36; y < 60 && step >= 0 && step < 20; ++y)
          pixels.replace((y * kWidth) + (4 * step), 14, 14, '\xe0');
      }
      file << "FRAME\n" << pixels;
    }
  }

  /// Runs a line of shell in the folder, and returns what it prints.
  std::string shell(const std::string& line) const {
    Child child{{"sh", "-c", R"(cd "$0" && )" + line, folder}, folder / "shell"};
    EXPECT_EQ(child.exit_status(), 0) << line << '\n' << child.err();
    return child.out();
  }

  /// Makes `video` a copy of the raw one, 96x64 and with a key frame each second. `options` may use the input 1, a
  /// tone.
  void compress(const std::string& name, const std::string& options) {
    shell(
        "ffmpeg -v error -y -i yard.y4m -f lavfi -i sine=r=16000 -shortest -vf crop=96:64:0:0 -pix_fmt yuv420p -g 10 " +
        options + " " + name);
    video = folder / name;
  }

  int watch(const Words& options) {
    Words words{RPCA_COMMAND, "watch", video};
    words.insert(words.end(), options.begin(), options.end());
    Child rpca{words, folder / "rpca", {"RPCA_PASSWORD=s3cret"}};
    const int status = rpca.exit_status();
    out = rpca.out();
    err = rpca.err();
    return status;
  }

  std::filesystem::path video;
  std::string out;
  std::string err;
};

}  // namespace rpca::test
