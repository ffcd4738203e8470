#pragma once

#include <fmt/core.h>

#include "clips.hpp"

namespace rpca::test {

inline constexpr const char* kH264 = "-c:v libx264 -preset veryfast -qp 10 -g 10 -bf 2";

inline Pictures walker(std::string_view pixel = "I420", int width = 64, int height = 48, int frames = 20) {
  return render({.width = width, .height = height, .pixel = pixel, .fps = 10, .actors = {crossing(0, frames / 10.0)}},
                frames);
}

inline Pictures part(const Pictures& pictures, int first, int end) {
  return {pictures.begin() + first, pictures.begin() + end};
}

class Video : public InFolder {
 protected:
  /// One run of ffmpeg that makes each named file with its options. Returns the names.
  std::vector<std::string> make(const std::vector<std::pair<std::string, std::string>>& recipes,
                                const std::string& source = "in.y4m") {
    std::string arguments = "-i " + source;
    std::vector<std::string> names;
    for (const auto& [name, options] : recipes) arguments += fmt::format(" {} {}", options, names.emplace_back(name));
    ffmpeg(arguments);
    return names;
  }

  Video() { write("in.y4m", clip); }

  const Pictures clip = walker();
};

}  // namespace rpca::test
