#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "commands/watch/announcer.hpp"
#include "commands/watch/record/recorder.hpp"

namespace rpca::cli {

/// What the user says about recordings and alerts.
struct WatchFlags {
  /// They write into this object and `input`.
  [[nodiscard]] std::vector<Flag> flags(io::ReadOptions& input);

  /// Checks all that can be checked without the camera, and makes the folder. Throws naming the flag or the file.
  [[nodiscard]] Announcer::Options prepare(const io::ReadOptions& input) const;

  std::string name;
  Recorder::Options recording;
  bool no_sound = false;
  Retention retention;
  std::string hook;
  std::string mqtt;
  std::string mqtt_password_file;
  std::string mqtt_certificate;
};

}  // namespace rpca::cli
