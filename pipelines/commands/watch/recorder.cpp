#include "commands/watch/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "cli/output_file.hpp"

namespace rpca::cli {
namespace {

// Flickering motion is announced later than steady motion.
constexpr double kSpareSeconds = 0.5;

void prepare_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  errno = error.value();
  if (error || access(folder.c_str(), W_OK | X_OK) != 0) fail_to_write(folder);
}

}  // namespace

Recorder::Recorder(Options options, double notice)
    : options_{std::move(options)}, span_{options_.before + notice + kSpareSeconds} {
  prepare_folder(options_.folder);
}

void Recorder::add(const io::Packet& packet) {
  compressed_ = true;
  take(Shot{packet}, true);
}

void Recorder::add(const io::VideoFrame& frame) {
  if (compressed_) return;
  // Raw frames too large to keep them all are thinned out, so that what is kept still spans the whole time.
  const double spacing =
      span_ * static_cast<double>(frame.format().frame_bytes()) / static_cast<double>(options_.memory);
  const bool remember = recent_.empty() || frame.time - recent_.back().time >= spacing;
  take(Shot{frame}, remember);
}

void Recorder::take(const Shot& shot, bool remember) {
  if (const Shot::Track earlier = std::exchange(track_, shot.track);
      earlier != shot.track && earlier != Shot::Track{}) {
    start_over();
    if (!event_stem_.empty()) recordings_.emplace_back(options_.folder, event_stem_);
  }

  for (Clip& clip : recordings_) clip.write(shot);
  recordings_.remove_if([](Clip& clip) { return clip.finished(); });

  if (!remember || (recent_.empty() && !shot.is_key)) return;
  recent_bytes_ += shot.bytes;
  recent_.push_back(shot);
  trim();
}

// Whole groups of pictures go, so that what stays begins with a key frame.
void Recorder::trim() {
  while (!recent_.empty()) {
    const auto second = std::find_if(recent_.begin() + 1, recent_.end(), [](const Shot& shot) { return shot.is_key; });
    const bool needed = second == recent_.end() || recent_.back().time - second->time < span_;
    if (needed && recent_bytes_ <= options_.memory) return;
    std::for_each(recent_.begin(), second, [this](const Shot& shot) { recent_bytes_ -= shot.bytes; });
    recent_.erase(recent_.begin(), second);
  }
}

std::string Recorder::begin(double time, const std::string& stem) {
  prepare_folder(options_.folder);  // someone may have cleared it away
  Clip& clip = recordings_.emplace_back(options_.folder, stem);
  event_stem_ = stem;
  auto first = recent_.begin();
  for (auto shot = first; shot != recent_.end(); ++shot) {
    if (shot->is_key && shot->time <= time - options_.before) first = shot;
  }
  std::for_each(first, recent_.end(), [&](const Shot& shot) { clip.write(shot); });
  return clip.path().filename();
}

void Recorder::end(double time) {
  if (!std::exchange(event_stem_, {}).empty()) recordings_.back().until = time + options_.after;
}

void Recorder::start_over() {
  for (Clip& clip : recordings_) clip.close();
  recent_.clear();
  recent_bytes_ = 0;
}

void Recorder::finish() {
  start_over();
  event_stem_.clear();
  compressed_ = false;
  for (; !recordings_.empty(); recordings_.pop_front()) recordings_.front().finish();
}

}  // namespace rpca::cli
