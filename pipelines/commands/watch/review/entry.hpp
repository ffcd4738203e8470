#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace rpca::cli {

/// One card of the review page: an event, or one part of a long event, with its clip and its snapshot.
struct Entry {
  std::string clip;  ///< a name in the folder, by which the entry is known
  std::string snapshot;
  bool scene_change = false;
  bool continued = false;  ///< it is a later part
  bool open = true;        ///< the clip is still being written

  double time = 0;                    ///< seconds into the input
  std::optional<double> unix_time{};  ///< the same moment, if the time of day is known
  std::string input{};                ///< its name, unless it is a camera
  std::string source{};               ///< the file that it is from, if the input has several
  double offset = 0;                  ///< seconds into that file; NaN for a photo
  double lead = 0;                    ///< seconds into the clip
  double duration = 0;

  std::int64_t objects = 0;
  std::set<std::string> regions{};
  std::map<std::pair<std::string, std::string>, std::int64_t> crossings{};  ///< by line and direction
};

/// How much of a camera's recordings to keep. Zero is no limit.
struct Retention {
  double days = 0;
  std::uintmax_t bytes = 0;

  [[nodiscard]] bool limited() const { return days > 0 || bytes > 0; }
};

}  // namespace rpca::cli
