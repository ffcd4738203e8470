#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/frames/video_frame.hpp"
#include "rpca/frame.hpp"

namespace rpca::bench {

using Video = std::vector<io::VideoFrame>;

/// Footage with ground truth, from a folder that holds input.mkv, truth.mkv and, where known, background.png.
struct Clip {
  std::string name;
  Video frames;
  Video truth;              ///< 255 foreground, 0 background, anything else not scored
  std::vector<int> scored;  ///< the frames that have any scored pixel
  Frame background;         ///< empty if unknown
  Frame background_scored;
};

/// The clip folders under `folder`, by name: those in `names`, or all of them.
[[nodiscard]] std::vector<std::filesystem::path> find_clips(const std::filesystem::path& folder,
                                                            const std::vector<std::string>& names);

/// Unless `cache` is empty, decoded frames are kept there, and taken from there the next time.
[[nodiscard]] Clip load_clip(const std::filesystem::path& folder, const std::filesystem::path& cache);

/// Every frame of a file, as the rpca command reads it.
[[nodiscard]] Video decode(const std::filesystem::path& file);

[[nodiscard]] inline Frame to_frame(const io::VideoFrame& picture) { return {picture.format(), picture.view()}; }

}  // namespace rpca::bench
