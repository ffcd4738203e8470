#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "rpca/session.hpp"

namespace rpca::gst {

/// An element's Session, which the streaming thread shares with the `save` signal and with flushes.
class SharedSession {
 public:
  /// Throws as Session's constructor does.
  void open(const Settings& settings, Host host);
  void close();
  /// As Session::begin().
  std::span<const MotionEvent> begin(const Feed& feed);

  /// Calls `function` with the session, which must be open. Nothing may be pushed or posted from within.
  template <class Function, class... Arguments>
  decltype(auto) use(Function function, Arguments&&... arguments) {
    const std::lock_guard lock{use_mutex_};
    return std::invoke(function, session_.value(), std::forward<Arguments>(arguments)...);
  }

  // From any thread, at any time.
  /// Abandons the solve, and returns once the session is idle.
  void cancel();
  /// Waits for the solve and the disk, but keeps no live frame waiting. False if there is no model yet, or no file to
  /// save it to. Throws if the write fails.
  bool save();

 private:
  // Taken in this order.
  std::mutex use_mutex_;   ///< held while the session works, which on a file includes waiting for a solve
  std::mutex life_mutex_;  ///< held to open and close the session, and by cancel() to reach it
  std::optional<Session> session_;
  Pacing pacing_ = Pacing::kFile;
};

}  // namespace rpca::gst
