#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/engine.hpp"
#include "rpca/motion.hpp"

// What is told of an event or a track is listed once. JSON lines, tables, element messages and Python read this list.
namespace rpca {

struct Field;
using Record = std::vector<Field>;

struct Field {
  /// A time on the clock of the frames, which a front end may move to its own.
  struct Moment {
    double seconds = 0;
  };
  struct Duration {
    double seconds = 0;
  };
  struct Real {
    double value = 0;
    int decimals = 0;  ///< as many as are worth printing
  };

  std::string_view name;  ///< a string literal in kebab-case, so its data() ends in a null
  std::variant<int, std::int64_t, Real, Moment, Duration, std::string, std::vector<std::int64_t>,
               std::vector<std::string>, std::vector<Record>>
      value;
};

/// Those that its kind has, besides the kind and the time themselves. Texts are UTF-8.
[[nodiscard]] RPCA_API Record fields(const MotionEvent& event);
/// The same names for every track, and only single numbers.
[[nodiscard]] RPCA_API Record fields(const Track& track);

}  // namespace rpca
