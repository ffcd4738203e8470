#include "split/separator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "cli/console.hpp"
#include "cli/signals.hpp"

namespace rpca::cli {
namespace {

constexpr double kMebibyte = 1 << 20;
constexpr double kSmallClip = 64 * kMebibyte;  // decoded
constexpr double kMostHeldToFill = 512 * kMebibyte;
constexpr double kMostHeldToLookAhead = 4096 * kMebibyte;

void check_held_memory(const Picture& picture, double lookahead) {
  const double bytes_per_second = static_cast<double>(picture.format().frame_bytes()) / picture.duration;
  if (lookahead * bytes_per_second <= kMostHeldToLookAhead) return;
  throw UsageError(
      fmt::format("a lookahead of {} s would hold {:.0f} MiB of this input, past the limit of {:.0f}; use at most "
                  "{:.1f} s, or a file",
                  lookahead, lookahead * bytes_per_second / kMebibyte, kMostHeldToLookAhead / kMebibyte,
                  kMostHeldToLookAhead / bytes_per_second - 0.05));
}

Separator::Opener quiet_opener(InputOptions options) {
  options.quiet = true;
  return [options] { return open_input(options); };
}

}  // namespace

Separator::Separator(std::unique_ptr<Input> input, Opener reopen, Settings settings)
    : input_{std::move(input)}, reopen_{std::move(reopen)}, settings_{std::move(settings)} {}

Separator::Separator(const InputOptions& options, const Settings& settings)
    : Separator{open_input(options), quiet_opener(options), settings} {}

std::optional<Picture> Separator::next() {
  if (stop_requested()) return std::nullopt;
  if (held_.empty() && !hold_next()) {
    if (damage_) std::rethrow_exception(std::exchange(damage_, nullptr));
    return std::nullopt;
  }
  if (!scene_ || scene_->engine().format() != held_.front().format()) begin_scene(held_.front());

  if (filling_until_ > 0 || settings_.lookahead > 0) {
    scouting_ ? scout_ahead() : hold_ahead();
    filling_until_ = 0;
    if (settings_.lookahead == 0) scout_.reset();
  }
  if (stop_requested()) return std::nullopt;
  Picture picture = std::move(held_.front());
  held_.pop_front();
  return picture;
}

gst::Scene::Result Separator::split(const Picture& picture, const Outputs& outputs) {
  gst::Scene::Result result = scene_->split(picture.view(), picture.time, outputs);
  if (!result.warning.empty()) warn(result.warning);
  return result;
}

std::vector<MotionEvent> Separator::take_cut_events() { return std::exchange(cut_events_, {}); }

std::span<const MotionEvent> Separator::finish() {
  if (!scene_) return {};
  scene_->save().get();
  return scene_->finish();
}

void Separator::begin_scene(const Picture& first) {
  const InputFacts& facts = input_->facts();
  if (!facts.repeatable) check_held_memory(first, settings_.lookahead);
  const bool first_scene = !scene_;
  if (scene_) std::ranges::copy(scene_->finish(), std::back_inserter(cut_events_));
  scene_.emplace(first.info(), settings_, facts.live ? Pacing::kLive : Pacing::kFile);
  if (first_scene) scene_->restore(first.info());
  if (!facts.live && !scene_->restored()) filling_until_ = first.time + settings_.history;
  const double bytes = facts.duration / first.duration * static_cast<double>(first.format().frame_bytes());
  scouting_ = facts.repeatable && !(bytes <= kSmallClip);
  if (scouting_ && (filling_until_ > 0 || settings_.lookahead > 0)) scout_ = reopen_();
}

bool Separator::hold_next() {
  if (input_ended_) return false;
  std::optional<Picture> picture;
  try {
    picture = input_->next();
  } catch (const DamagedInput&) {
    damage_ = std::current_exception();
  }
  input_ended_ = !picture;
  // A camera has only a few buffers.
  if (picture) held_.push_back(input_->facts().live && settings_.lookahead > 0 ? picture->clone() : *picture);
  return !input_ended_;
}

double Separator::horizon() const { return std::max(filling_until_, held_.front().time + settings_.lookahead); }

void Separator::scout_ahead() {
  try {
    while (scout_ && previewed_until_ < horizon()) {
      const std::optional<Picture> picture = scout_->next();
      picture ? preview(*picture) : scout_.reset();
    }
  } catch (const DamagedInput&) {
    scout_.reset();  // the first reader reports it when it gets there
  }
}

void Separator::hold_ahead() {
  const VideoFormat& format = scene_->engine().format();
  const double needed = held_.front().time + settings_.lookahead;
  if (held_.front().time > previewed_until_) {
    for (const Picture& picture : held_) {
      if (picture.format() == format) preview(picture);
    }
  }
  while (held_.back().time < horizon() && held_.back().format() == format) {
    const auto bytes = static_cast<double>(held_.size() * format.frame_bytes());
    if (bytes > (held_.back().time < needed ? kMostHeldToLookAhead : kMostHeldToFill) || !hold_next()) break;
    if (held_.back().format() == format) preview(held_.back());
  }
}

// A pause in a recording shows nothing, and `history` seconds of a time-lapse are too few frames to tell what stays.
void Separator::extend_filling(double time) {
  constexpr double kLongestStall = 1;
  if (filled_frames_++ == 0) return;
  const double step = time - previewed_until_;
  shortest_step_ = std::min(shortest_step_, step);
  if (step > std::max(kLongestStall, 4 * shortest_step_)) filling_until_ += step - shortest_step_;
  if (filled_frames_ < settings_.window) filling_until_ = std::max(filling_until_, time + shortest_step_ / 2);
}

void Separator::preview(const Picture& picture) {
  scene_->engine().preview(picture.view(), picture.time);
  if (filling_until_ > 0) extend_filling(picture.time);
  previewed_until_ = picture.time;
  if (filling_until_ > 0 && on_filling) on_filling(picture.time / std::fmin(filling_until_, input_->facts().duration));
}

}  // namespace rpca::cli
