#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "media/input.hpp"
#include "support/synthetic_scene.hpp"
#include "watch/rig.hpp"

namespace rpca::test {

using Pictures = std::vector<cli::Picture>;

/// All that an input gives.
struct Reading {
  Pictures pictures;
  std::string problem;  ///< the line that opening or reading ended with
};

[[nodiscard]] Reading read(const cli::InputOptions& options);
/// Fails the test unless the input is whole.
[[nodiscard]] Pictures read_whole(const std::filesystem::path& location);

/// The first `frames` frames of a scene.
[[nodiscard]] Pictures render(const Script& script, int frames);

[[nodiscard]] Frame frame_of(const cli::Picture& picture);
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

  /// Runs a gst-launch description to its end.
  static void launch(const std::string& description);
  /// Through the project's own writer.
  static void write(const std::string& name, const Pictures& pictures);
  /// Through stock elements: `rest` follows a source of the pictures.
  static void encode(const Pictures& pictures, const std::string& rest);
  /// The names in a folder, in order, with spaces between them.
  [[nodiscard]] static std::string listing(const std::filesystem::path& path = ".");

 private:
  std::filesystem::path earlier_ = std::filesystem::current_path();
};

}  // namespace rpca::test
