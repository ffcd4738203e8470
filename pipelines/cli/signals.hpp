#pragma once

#include <stdexcept>

namespace rpca::cli {

/// From now on SIGINT, SIGTERM and SIGHUP only ask the program to stop. Asking again a second later ends it at once.
void catch_signals();

/// The signal that asked for a stop, or 0.
[[nodiscard]] int stop_signal();
[[nodiscard]] inline bool stop_requested() { return stop_signal() != 0; }

/// Thrown by a command that a signal kept from finishing its job. Exits with 128 plus the signal.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rpca::cli
