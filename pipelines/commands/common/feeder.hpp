#pragma once

#include "commands/common/input.hpp"
#include "io/feed/feeder.hpp"

namespace rpca::cli {

/// io::Feeder, which a signal stops and whose warnings go to the console.
class Feeder : public io::Feeder {
 public:
  Feeder(const io::ReadOptions& options, const Settings& settings) : io::Feeder{for_console(options), settings} {}
};

}  // namespace rpca::cli
