#pragma once

#include <ctime>
#include <filesystem>
#include <string>
#include <string_view>

#include "footage.hpp"
#include "rpca/settings.hpp"

namespace rpca::bench {

/// How one contender is timed.
struct Trial {
  int cores = 1;
  int frames = 0;  ///< the first half is the start, and the second the steady state
  clockid_t clock = CLOCK_MONOTONIC;
};

/// Milliseconds for each frame, with every model update that falls among the frames.
struct Timing {
  double start = 0;
  double steady = 0;
};

enum class Wanted : std::uint8_t { kThreeOutputs, kMask };

/// Background, foreground and mask from rpca::Engine, or the mask alone. Tracks and events come with either.
[[nodiscard]] Timing time_library(const Footage& footage, Settings settings, const Trial& trial,
                                  Wanted wanted = Wanted::kThreeOutputs);

/// Background, foreground and mask from rpcasplit, or the default output of rpca.
[[nodiscard]] Timing time_element(std::string_view name, const Footage& footage, Settings settings, const Trial& trial);

/// GStreamer's segmentation with the conversion that it needs.
[[nodiscard]] Timing time_segmentation(const Footage& footage, const Trial& trial);

/// The mask alone from mog2, knn or cnt, on frames that were converted to `pixel` beforehand.
[[nodiscard]] Timing time_opencv(std::string_view name, std::string_view pixel, const Footage& footage,
                                 const Trial& trial);

/// The peak resident megabytes of a whole gst-launch-1.0 process that plays `file`, scaled to 1080p I420, through
/// rpcasplit with three outputs, or through nothing.
[[nodiscard]] double pipeline_peak_megabytes(const std::filesystem::path& file, bool with_element);

}  // namespace rpca::bench
