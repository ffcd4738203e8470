#pragma once

#include <filesystem>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "io/read/reader.hpp"
#include "io/write/writer.hpp"
#include "support/synthetic_scene.hpp"
#include "watch/rig.hpp"

namespace rpca::test {

using Pictures = std::vector<io::VideoFrame>;

/// All that an input gives.
struct Reading {
  Pictures pictures;
  std::string problem;  ///< the line that opening or reading ended with
};

[[nodiscard]] Reading read(const io::ReadOptions& options);
/// Fails the test unless the input is whole.
[[nodiscard]] Pictures read_whole(const std::filesystem::path& location);

/// The first `frames` frames of a scene.
[[nodiscard]] Pictures render(const Script& script, int frames);

[[nodiscard]] Frame frame_of(const io::VideoFrame& picture);
/// Grey or RGB, of 8 or 16 bits.
[[nodiscard]] cv::Mat to_image(const io::VideoFrame& picture);
/// The mean difference in grey levels, of the worst frame. Infinite if counts or sizes differ.
[[nodiscard]] double difference(const Pictures& a, const Pictures& b);
[[nodiscard]] bool same_pixels(const Pictures& a, const Pictures& b);
[[nodiscard]] std::vector<int> milliseconds(const Pictures& pictures);

void write_bytes(const std::filesystem::path& path, const std::string& bytes);

/// Runs each test inside an empty folder, so that names can be short.
class InFolder : public WithFolder {
 protected:
  InFolder();
  ~InFolder() override;

  /// Through the project's own writer.
  static void write(const std::string& name, const Pictures& pictures, io::Content content = io::Content::kScene);
  /// `arguments` are for a shell.
  void ffmpeg(const std::string& arguments);
  /// Whether this FFmpeg has the encoder.
  [[nodiscard]] static bool can_encode(const char* name) { return avcodec_find_encoder_by_name(name) != nullptr; }
  /// The names in a folder, in order, with spaces between them.
  [[nodiscard]] static std::string listing(const std::filesystem::path& path = ".");

 private:
  std::filesystem::path earlier_ = std::filesystem::current_path();
};

}  // namespace rpca::test
