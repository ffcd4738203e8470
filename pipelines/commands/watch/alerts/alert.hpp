#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace rpca::cli {

inline constexpr std::string_view kCameraLost = "camera-lost";
inline constexpr std::string_view kCameraBack = "camera-back";

/// An event as others are told of it.
struct Alert {
  std::string_view kind;              ///< such as "motion-start"; a string literal
  std::string line;                   ///< JSON, without a line break
  std::filesystem::path recording{};  ///< absolute; empty if there is none
  std::filesystem::path snapshot{};
  std::shared_ptr<const std::string> jpeg{};  ///< if the event brings a new snapshot
};

}  // namespace rpca::cli
