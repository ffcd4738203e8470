#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace rpca::io {

/// The files that an input on the disk stands for: images or videos, never both.
struct Listing {
  std::vector<std::filesystem::path> images{};
  std::vector<std::filesystem::path> videos{};
  std::vector<std::filesystem::path> thumbnails{};  ///< images that were left out for the videos
  bool is_collection = false;                       ///< false for one file that was named itself
  std::string left_out{};                           ///< such as "2 videos: a.mp4, b.mp4"
};

/// By its extension, as for the files of a folder.
[[nodiscard]] bool is_video_name(const std::filesystem::path& name);

/// Each location is a file, a folder, a pattern with * or ?, a numbered name, or a .txt or .m3u that lists such.
/// They keep their order, and within a folder or a pattern f2 comes before f10.
///
/// A folder with both kinds gives its images. With `prefer_videos` it gives its videos if the images are few enough to
/// be their thumbnails. One with neither gives the videos of the folders within it.
/// Throws std::runtime_error with the cause if there is no file, or if both kinds were asked for.
[[nodiscard]] Listing list_inputs(const std::vector<std::string>& locations, bool prefer_videos);

}  // namespace rpca::io
