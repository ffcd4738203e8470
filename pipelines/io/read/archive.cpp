#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <utility>

#include "io/read/source.hpp"

namespace rpca::io {
namespace {

namespace fs = std::filesystem;

double bytes_of(const fs::path& file) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file, missing);
  return missing ? 0 : static_cast<double>(size);
}

double middle_of(const Sound& sound) {
  return sound.time + 0.5 * sound.samples->nb_samples / sound.samples->sample_rate;
}

/// Each video begins where the last frame of the one before ends.
class Archive final : public Source {
 public:
  Archive(std::vector<fs::path> files, const std::string& name, ReadOptions options) : options_{std::move(options)} {
    facts = {.name = name, .repeatable = true, .several = true, .files = files, .videos = std::move(files)};
    for (const fs::path& file : facts.videos) bytes_left_ += bytes_of(file);
    while (!video_ && next_ < facts.videos.size() && !options_.stop()) {
      if (const std::string warning = open_next(); !warning.empty()) options_.warn(warning);
    }
    if (!video_) throw std::runtime_error("none of its videos can be read");
    facts.sound = video_->facts.sound;
    facts.duration = estimate_;
  }

  Arrival read() override {
    Arrival arrival;
    if (video_) {
      arrival = read_video();
    } else if (next_ < facts.videos.size()) {
      arrival.warning = open_next();
    } else {
      arrival.ended = true;
    }
    const bool is_flawed = !arrival.damage.empty();
    if (is_flawed && first_flaw_.empty()) first_flaw_ = fmt::format("'{}': {}", current(), arrival.damage);
    if (!first_flaw_.empty()) {
      arrival.damage = fmt::format("{} of {} videos could not be read in full, first {}",
                                   flawed_ + (is_flawed && video_ ? 1 : 0), facts.videos.size(), first_flaw_);
    }
    arrival.duration = estimate_;
    return arrival;
  }

  // Only its last frames tell exactly how long a video is, so each one on the way is opened and read at its end.
  bool skip_to(double time) override {
    target_ = time;
    return video_ && end_ > start_ && video_->skip_to(time - start_);
  }

 private:
  [[nodiscard]] std::string current() const { return facts.videos[next_ - 1]; }

  /// Returns a warning if it fails.
  std::string open_next() {
    const fs::path& file = facts.videos[next_++];
    const double bytes = bytes_of(file);
    bytes_left_ -= bytes;
    start_ = end_;
    try {
      video_ = open_video({.url = file, .name = file}, options_);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      if (flawed_++ == 0) first_flaw_ = fmt::format("'{}': {}", current(), error.what());
      return options_.stop() ? "" : fmt::format("'{}' is skipped: {}", current(), error.what());
    }
    // Opening thousands of files just for their lengths would take too long, so the rest goes by their bytes.
    bytes_opened_ += bytes;
    const double length = start_ + video_->facts.duration;
    if (length > 0) estimate_ = length * (1 + bytes_left_ / bytes_opened_);
    return {};
  }

  Arrival read_video() {
    Arrival arrival = video_->read();
    if (arrival.frame) {
      const bool is_first = end_ == start_;
      arrival.frame->time += start_;
      end_ = std::max(end_, arrival.frame->time + arrival.frame->duration);
      if (is_first) video_->skip_to(target_ - start_);
    }
    place_packets(arrival.packets);
    place_sound(arrival.sound);
    if (!std::exchange(arrival.ended, false)) return arrival;

    if (arrival.damage.empty() && end_ == start_) arrival.damage = "it has no frames";
    if (!arrival.damage.empty() && !options_.stop()) {
      ++flawed_;
      arrival.warning = fmt::format("'{}' is not whole: {}", current(), arrival.damage);
    }
    early_sound_.clear();
    video_.reset();
    return arrival;
  }

  void place_packets(std::vector<Packet>& packets) {
    for (Packet& packet : std::exchange(packets, {})) {
      packet.delay(start_);
      double& due = next_decode_times_[packet.is_sound() ? 1 : 0];
      if (packet.is_sound() && packet.decode_time < due) continue;
      packet.decode_time = std::max(packet.decode_time, due);
      packet.time = std::max(packet.time, packet.decode_time);
      due = packet.decode_time + Packet::kLeastStep;
      packets.push_back(std::move(packet));
    }
  }

  // Sound that outlasts its video would make all later sound late.
  void place_sound(std::vector<Sound>& sounds) {
    for (Sound& sound : std::exchange(sounds, {})) {
      sound.time += start_;
      if (!(middle_of(sound) < start_)) early_sound_.push_back(std::move(sound));
    }
    for (; !early_sound_.empty() && !(middle_of(early_sound_.front()) > end_); early_sound_.pop_front()) {
      sounds.push_back(std::move(early_sound_.front()));
    }
  }

  ReadOptions options_;
  std::size_t next_ = 0;
  std::unique_ptr<Source> video_;
  double start_ = 0;  // of that one
  double end_ = 0;    // of its frames so far
  double target_ = 0;
  std::array<double, 2> next_decode_times_{-INFINITY, -INFINITY};  // of video and of sound
  std::deque<Sound> early_sound_;

  double bytes_opened_ = 0;
  double bytes_left_ = 0;
  double estimate_ = NAN;
  int flawed_ = 0;
  std::string first_flaw_;
};

}  // namespace

std::unique_ptr<Source> open_archive(std::vector<fs::path> files, const std::string& name, const ReadOptions& options) {
  return std::make_unique<Archive>(std::move(files), name, options);
}

}  // namespace rpca::io
