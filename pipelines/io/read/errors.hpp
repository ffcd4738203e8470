#pragma once

#include <stdexcept>

namespace rpca::io {

/// The input is cut off or damaged. Every frame that could be read has been returned, so they are worth keeping.
class DamagedInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A camera or a server does not let the user in. Do not try again: cameras lock the user out after a few attempts.
class LoginRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `lookahead` would hold more frames than memory allows.
class TooFarAhead : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// ReadOptions::stop came before there was anything to return.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error{"stopped before the first frame"} {}
};

}  // namespace rpca::io
