#pragma once

#include <cstdint>
#include <map>

#include "rpca/engine.hpp"

namespace rpca {

/// Gives tracks the ids of a whole session, which outlasts its engines and the gaps in its stream.
class TrackIds {
 public:
  /// `report` with those ids, which count up in order of first sight. Valid until the next call.
  [[nodiscard]] const FrameReport& renumber(const FrameReport& report);

  /// All tracks have been told as ended. Any that the engine goes on with is a new one from where it is next seen.
  void cut();
  /// The ids to come are those of another engine.
  void forget() { known_.clear(); }

 private:
  struct Known {
    std::int64_t id = 0;  ///< 0 from a cut until it is seen again
    Point origin{};
    double age_at_origin = 0;
    std::int64_t last_frame = 0;
  };

  std::map<std::int64_t, Known> known_;  // by the engine's id
  std::int64_t last_id_ = 0;
  std::int64_t frame_ = 0;
  FrameReport report_;
};

}  // namespace rpca
