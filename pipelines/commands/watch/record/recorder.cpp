#include "commands/watch/record/recorder.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace rpca::cli {
namespace {

// Packets may lag behind their frames by this many frames or seconds. After both, the video has turned raw.
constexpr int kLongestLagFrames = 32;
constexpr double kLongestLag = 3;

}  // namespace

Recorder::Recorder(Options options, double notice, std::function<std::string(double)> stem)
    : options_{std::move(options)}, span_{options_.before + notice}, stem_{std::move(stem)} {}

void Recorder::add(const io::Packet& packet) {
  if (!packet.is_sound()) {
    if (options_.encode || !can_copy(*packet.codec)) return;
    last_packet_time_ = packet.time;
    frames_since_packet_ = 0;
  }
  take(Shot{packet}, true);
}

void Recorder::add(const io::VideoFrame& frame) {
  if (last_packet_time_ &&
      (++frames_since_packet_ <= kLongestLagFrames || frame.time < *last_packet_time_ + kLongestLag))
    return;
  // Raw frames too large to keep them all are thinned out, so that what is kept still spans the whole time.
  const double spacing =
      span_ * static_cast<double>(frame.format().frame_bytes()) / static_cast<double>(options_.memory);
  const bool remember = !last_raw_time_ || frame.time - *last_raw_time_ >= spacing;
  take(Shot{frame}, remember);
  if (remember) last_raw_time_ = frame.time;
}

void Recorder::take(const Shot& shot, bool remember) {
  if (!shot.is_sound) {
    const std::optional<Shot> earlier = std::exchange(last_frame_, shot);
    if (earlier && !same_track(*earlier, shot)) change_track(shot.time);
  }
  if (open_event_ != nullptr && shot.is_key &&
      shot.time - open_event_->clip.start().value_or(shot.time) >= options_.clip_length) {
    continue_event(shot.time);
  }

  for (Recording& recording : recordings_) {
    if (!shot.is_sound && shot.time > recording.until) recording.clip.close();
    recording.clip.write(shot);
    recording.clip.keep_pace();
  }
  recordings_.remove_if([this](Recording& recording) {
    const bool finished = recording.clip.finished();
    if (finished) news_.finished.push_back(recording.clip.name());
    return finished;
  });

  if (!remember || (recent_.empty() && !shot.is_key)) return;
  recent_bytes_ += shot.bytes;
  recent_.push_back(shot);
  if (shot.is_key) key_times_.push_back(shot.time);
  trim();
}

void Recorder::change_track(double time) {
  for (Recording& recording : recordings_) recording.clip.close();
  forget_past();
  if (open_event_ != nullptr) continue_event(time);
}

void Recorder::continue_event(double time) {
  std::exchange(open_event_, nullptr)->clip.close();
  open_event_ = &create(time);
  news_.continuations.push_back({open_event_->clip.name(), time});
}

// Whole groups of pictures go, so that what stays begins with a key frame.
void Recorder::trim() {
  const auto first_is_spare = [this] { return key_times_.size() > 1 && last_frame_->time - key_times_[1] >= span_; };
  while (first_is_spare() || recent_bytes_ > options_.memory) {
    key_times_.pop_front();
    do {
      recent_bytes_ -= recent_.front().bytes;
      recent_.pop_front();
    } while (!recent_.empty() && !recent_.front().is_key);
  }
}

Recorder::Recording& Recorder::create(double time) {
  make_private_folder(options_.folder);  // someone may have cleared it away
  return recordings_.emplace_back(options_.folder, stem_(time), last_frame_.value());
}

Recorder::Started Recorder::start_clip(double time) {
  Clip& clip = create(time).clip;
  auto first = recent_.begin();
  for (auto shot = first; shot != recent_.end(); ++shot) {
    if (shot->is_key && shot->time <= time - options_.before) first = shot;
  }
  // Sound may have come before or after the frame that it goes with.
  std::vector<Shot> sounds;
  std::ranges::copy_if(recent_, std::back_inserter(sounds), &Shot::is_sound);
  auto sound = sounds.begin();
  for (auto shot = first; shot != recent_.end(); ++shot) {
    if (shot->is_sound) continue;
    clip.write(*shot);
    for (; sound != sounds.end() && sound->time <= shot->time; ++sound) clip.write(*sound);
  }
  for (; sound != sounds.end(); ++sound) clip.write(*sound);
  return {clip.name(), clip.start().value_or(time)};
}

Recorder::Started Recorder::begin(double time) {
  Started started = start_clip(time);
  open_event_ = &recordings_.back();
  return started;
}

void Recorder::end(double time) {
  if (open_event_ != nullptr) std::exchange(open_event_, nullptr)->until = time + options_.after;
}

Recorder::Started Recorder::keep(double time) {
  Started started = start_clip(time);
  recordings_.back().until = time + options_.after;
  return started;
}

void Recorder::forget_past() {
  recent_.clear();
  key_times_.clear();
  recent_bytes_ = 0;
  last_raw_time_.reset();
}

void Recorder::finish() {
  forget_past();
  open_event_ = nullptr;
  for (Recording& recording : recordings_) recording.clip.close();
  // One file that fails must not cost the others.
  std::exception_ptr failure;
  for (; !recordings_.empty(); recordings_.pop_front()) {
    try {
      recordings_.front().clip.finish();
    } catch (const std::runtime_error&) {
      if (!failure) failure = std::current_exception();
    }
    news_.finished.push_back(recordings_.front().clip.name());
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rpca::cli
