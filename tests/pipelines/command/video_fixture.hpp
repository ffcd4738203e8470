#pragma once

#include <fmt/core.h>

#include "clips.hpp"

namespace rpca::test {

inline constexpr const char* kH264 =
    "x264enc speed-preset=veryfast pass=quant quantizer=10 key-int-max=10 bframes=2 ! h264parse";

inline Pictures walker(std::string_view pixel = "I420", int width = 64, int height = 48, int frames = 20) {
  return render({.width = width, .height = height, .pixel = pixel, .fps = 10, .actors = {crossing(0, frames / 10.0)}},
                frames);
}

inline Pictures part(const Pictures& pictures, int first, int end) {
  return {pictures.begin() + first, pictures.begin() + end};
}

class Video : public InFolder {
 protected:
  static void encode_h264(const Pictures& pictures, std::string_view muxer, std::string_view name) {
    encode(pictures, fmt::format("{} ! {} ! filesink location={}", kH264, muxer, name));
  }

  /// `arguments` are for a shell.
  void ffmpeg(const std::string& arguments) {
    Child child{{"sh", "-c", "ffmpeg -nostdin -v error -y " + arguments}, folder / "ffmpeg"};
    ASSERT_EQ(child.exit_status(), 0) << child.err();
  }

  const Pictures clip = walker();
};

}  // namespace rpca::test
