#include "watch/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "cli/output_file.hpp"

namespace rpca::cli {
namespace {

using namespace std::chrono_literals;

// Flickering motion is announced later than steady motion.
constexpr double kSpareSeconds = 0.5;

/// Whether one Matroska track can hold both. Other details may change, since the frames carry them too.
bool same_track(const GstCaps* a, const GstCaps* b) {
  const GstStructure* first = gst_caps_get_structure(a, 0);
  const GstStructure* second = gst_caps_get_structure(b, 0);
  return gst_structure_has_name(first, gst_structure_get_name(second)) != 0 &&
         std::ranges::all_of(std::array{"width", "height", "format"}, [&](const char* name) {
           const GValue* one = gst_structure_get_value(first, name);
           const GValue* other = gst_structure_get_value(second, name);
           return one == nullptr || other == nullptr ? one == other : gst_value_compare(one, other) == GST_VALUE_EQUAL;
         });
}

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

void Recorder::add(Packet packet) {
  compressed_ = true;
  take(std::move(packet), true);
}

void Recorder::add(const Picture& picture) {
  if (compressed_) return;
  // Raw frames too large to keep them all are thinned out, so that what is kept still spans the whole time.
  const double spacing = span_ * static_cast<double>(picture.info().size) / static_cast<double>(options_.memory);
  const bool remember = recent_.empty() || picture.time - recent_.back().time >= spacing;
  if (!remember && recordings_.empty()) return;
  const Picture copy = picture.clone();
  Packet packet{gst::CapsPtr{gst_video_info_to_caps(&copy.info())}, gst::BufferPtr{gst_buffer_copy(copy.buffer())},
                picture.time};
  GST_BUFFER_FLAG_UNSET(packet.buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
  GST_BUFFER_DURATION(packet.buffer.get()) = to_clock_time(picture.duration);
  take(std::move(packet), remember);
}

void Recorder::take(Packet packet, bool remember) {
  if (caps_ && caps_ != packet.caps && !same_track(caps_.get(), packet.caps.get())) {
    start_over();
    if (!event_stem_.empty()) recordings_.emplace_back(options_.folder, event_stem_);
  }
  caps_.reset(gst_caps_ref(packet.caps.get()));

  for (Recording& recording : recordings_) {
    recording.open = recording.open && packet.time <= recording.until;
    if (recording.open) {
      recording.clip.write(packet);
    } else {
      recording.clip.close();
    }
  }
  recordings_.remove_if([](Recording& recording) { return recording.clip.finished(); });

  if (!remember || (recent_.empty() && !packet.is_key())) return;
  recent_bytes_ += packet.size();
  recent_.push_back(std::move(packet));
  trim();
}

// Whole groups of pictures go, so that what stays begins with a key frame.
void Recorder::trim() {
  while (!recent_.empty()) {
    const auto second = std::find_if(recent_.begin() + 1, recent_.end(), [](const Packet& p) { return p.is_key(); });
    const bool needed = second == recent_.end() || recent_.back().time - second->time < span_;
    if (needed && recent_bytes_ <= options_.memory) return;
    std::for_each(recent_.begin(), second, [this](const Packet& packet) { recent_bytes_ -= packet.size(); });
    recent_.erase(recent_.begin(), second);
  }
}

std::string Recorder::begin(double time, const std::string& stem) {
  prepare_folder(options_.folder);  // someone may have cleared it away
  Clip& clip = recordings_.emplace_back(options_.folder, stem).clip;
  event_stem_ = stem;
  auto first = recent_.begin();
  for (auto packet = first; packet != recent_.end(); ++packet) {
    if (packet->is_key() && packet->time <= time - options_.before) first = packet;
  }
  std::for_each(first, recent_.end(), [&](const Packet& packet) { clip.write(packet); });
  return clip.path().filename();
}

void Recorder::end(double time) {
  if (!std::exchange(event_stem_, {}).empty()) recordings_.back().until = time + options_.after;
}

void Recorder::start_over() {
  for (Recording& recording : recordings_) {
    recording.open = false;
    recording.clip.close();
  }
  recent_.clear();
  recent_bytes_ = 0;
}

void Recorder::finish() {
  start_over();
  event_stem_.clear();
  compressed_ = false;
  while (!recordings_.empty()) {
    if (recordings_.front().clip.finished(50ms)) recordings_.pop_front();
  }
}

}  // namespace rpca::cli
