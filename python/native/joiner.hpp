#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "range.hpp"

namespace rpca::python {

/// Turns the ranges of a file back into one stream of reports, in which a track keeps its id, origin and age across a
/// cut. So a MotionTracker that follows the stream never learns of the cuts.
class Joiner {
 public:
  using Visit = std::function<void(double time, const FrameReport& report)>;

  /// Calls `visit` for each frame that no earlier range had. Ranges come in order.
  void add(const Range& range, const Visit& visit);

 private:
  /// What a track of the present range is in the whole file.
  struct Identity {
    std::int64_t id = 0;
    Point origin;
    double extra_age = 0;
  };
  struct Sighting {
    std::int64_t time = 0;
    std::vector<Track> tracks;
  };

  void match(std::span<const Sighting> seam);
  void match_frame(std::span<const Track> ours, std::span<const Track> theirs, std::unordered_set<std::int64_t>& open);
  void translate(std::span<const Track> tracks, std::span<const std::int64_t> hidden);

  std::deque<Sighting> tail_;  // the last kSeam seconds that were visited
  FrameReport report_;
  std::unordered_map<std::int64_t, Identity> identities_;
  std::int64_t last_id_ = 0;
};

}  // namespace rpca::python
