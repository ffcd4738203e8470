#include "plugins/shared_session.hpp"

#include <malloc.h>

#include <chrono>
#include <thread>

namespace rpca::gst {
namespace {

constexpr std::chrono::milliseconds kPoll{1};

}  // namespace

void SharedSession::open(const Settings& settings, Host host) {
  const std::lock_guard use_lock{use_mutex_};
  const std::lock_guard life_lock{life_mutex_};
  session_.emplace(settings, std::move(host));
}

void SharedSession::close() {
  const std::lock_guard use_lock{use_mutex_};
  const std::lock_guard life_lock{life_mutex_};
  session_.reset();
  // malloc would keep the window's pages for the thread that made it, and the next stream may run in another.
  malloc_trim(0);
}

std::span<const MotionEvent> SharedSession::begin(const Feed& feed) {
  return use([&](Session& session) {
    pacing_ = feed.pacing;
    return session.begin(feed);
  });
}

void SharedSession::cancel() {
  // The frame that is under way may yet begin a solve and wait for it.
  for (;; std::this_thread::sleep_for(kPoll)) {
    const std::unique_lock idle{use_mutex_, std::try_to_lock};
    const std::lock_guard lock{life_mutex_};
    if (session_) session_->cancel();
    if (idle) return;
  }
}

bool SharedSession::save() {
  std::unique_lock lock{use_mutex_};
  // Session::save() would wait for the solve with the lock held.
  while (session_ && pacing_ == Pacing::kLive && session_->stats().solving) {
    lock.unlock();
    std::this_thread::sleep_for(kPoll);
    lock.lock();
  }
  if (!session_) return false;
  const std::shared_future<bool> written = session_->save();
  lock.unlock();
  return written.get();
}

}  // namespace rpca::gst
