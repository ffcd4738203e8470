#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "plugins/messages.hpp"
#include "rpca/settings.hpp"

namespace rpca::gst {

/// What the application's threads and the streaming thread leave for each other. The lock is held only to copy, so a
/// setter never waits for a frame or a solve.
class Controls {
 public:
  template <class T>
  void set(T Settings::* member, T value) {
    const std::lock_guard lock{mutex_};
    changed_ = changed_ || settings_.*member != value;
    settings_.*member = std::move(value);
  }

  template <class T>
  [[nodiscard]] T get(T Settings::* member) const {
    const std::lock_guard lock{mutex_};
    return settings_.*member;
  }

  [[nodiscard]] Settings settings() const {
    const std::lock_guard lock{mutex_};
    return settings_;
  }

  /// The settings, if any has changed since the last call.
  [[nodiscard]] std::optional<Settings> take_changes() {
    const std::lock_guard lock{mutex_};
    return std::exchange(changed_, false) ? std::optional{settings_} : std::nullopt;
  }

  void request_reset() { reset_ = true; }
  [[nodiscard]] bool take_reset() { return reset_.exchange(false); }

  void publish(const Stats& stats) {
    const std::lock_guard lock{mutex_};
    stats_ = stats;
  }

  [[nodiscard]] Stats stats() const {
    const std::lock_guard lock{mutex_};
    return stats_;
  }

 private:
  mutable std::mutex mutex_;
  Settings settings_;
  bool changed_ = false;
  Stats stats_;
  std::atomic<bool> reset_ = false;
};

}  // namespace rpca::gst
