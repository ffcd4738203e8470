#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rpca/engine.hpp"
#include "rpca/settings.hpp"

namespace rpca::python {

inline constexpr double kMicrosecondsPerSecond = 1e6;
/// Seconds before a cut that both ranges report, to tell which of their tracks are the same.
inline constexpr double kSeam = 10;

/// What the engine reported of each frame in a part of a file. Events follow from this alone.
struct Range {
  struct Frame {
    std::int64_t step = 0;  ///< microseconds since the last frame, or since 0; these compress well
    std::uint32_t tracks = 0;
    std::uint32_t hidden = 0;
    std::uint32_t reliable = 0;
    std::uint32_t scene_change = 0;
  };

  int width = 0;
  int height = 0;
  std::vector<Frame> frames;
  std::vector<Track> tracks;  ///< of all frames in turn
  std::vector<std::int64_t> hidden;
};

/// For this build alone to read.
[[nodiscard]] std::string pack(const Range& range);
/// Throws std::invalid_argument if the lengths do not add up.
[[nodiscard]] Range unpack(std::string_view bytes);

struct RangeJob {
  std::string path;
  double learn_from = 0;
  double start = 0;
  double end = 0;
  bool quick = false;  ///< as `rpca watch --quick`
};

struct RangeOutcome {
  Range range;
  std::string damage;  ///< what is wrong with the file there, if anything
};

/// Feeds the frames to a Session as `rpca watch` does. Throws if none can be read, or once `stop` is set.
[[nodiscard]] RangeOutcome scan_range(const RangeJob& job, const Settings& settings, const std::atomic<bool>& stop);

}  // namespace rpca::python
