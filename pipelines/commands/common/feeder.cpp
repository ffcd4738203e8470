#include "commands/common/feeder.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "commands/common/input.hpp"

namespace rpca::cli {
namespace {

constexpr double kSmallClip = 64 << 20;  // bytes, decoded

}  // namespace

Feeder::Feeder(std::unique_ptr<io::Reader> input, Opener reopen, const Settings& settings)
    : input_{std::move(input)},
      reopen_{std::move(reopen)},
      session_{settings, {.read_picture = [this](const std::string& path, const VideoFormat& format) {
                 io::FrameInfo wanted = info_;  // for its matrix
                 wanted.format = format;
                 return Frame{format, read_picture(path, wanted).view()};
               }}} {}

Feeder::Feeder(const io::ReadOptions& options, const Settings& settings)
    : Feeder{open_input(options), [options] { return reopen_input(options); }, settings} {}

std::optional<io::VideoFrame> Feeder::next() {
  if (stop_requested()) return std::nullopt;
  if (held_.empty() && !hold_next()) {
    if (damage_) std::rethrow_exception(std::exchange(damage_, nullptr));
    return std::nullopt;
  }
  if (!session_.fits(held_.front().format())) begin(held_.front());

  while (session_.wants_preview()) {
    const std::optional<io::VideoFrame> later = later_frame();
    if (!later) break;
    preview(*later);
  }
  learning_ = false;
  if (session_.settings().lookahead == 0) scout_.reset();

  if (stop_requested()) return std::nullopt;
  io::VideoFrame frame = std::move(held_.front());
  held_.pop_front();
  if (previewed_ > 0) --previewed_;
  return frame;
}

Session::Result Feeder::split(const io::VideoFrame& frame, const Outputs& outputs) {
  Session::Result result = session_.split(frame.view(), frame.time, outputs);
  if (!result.warning.empty()) warn(result.warning);
  return result;
}

std::vector<MotionEvent> Feeder::take_cut_events() { return std::exchange(cut_events_, {}); }

void Feeder::begin(const io::VideoFrame& first) {
  const io::InputFacts& facts = input_->facts();
  const double bytes = facts.duration / first.duration * static_cast<double>(first.format().frame_bytes());
  scouting_ = facts.repeatable && !(bytes <= kSmallClip);
  info_ = first.info();
  const Feed feed{.format = first.format(),
                  .pacing = facts.live ? Pacing::kLive : Pacing::kFile,
                  .interval = first.duration,
                  .learns_first = !facts.live,
                  .holds_frames = !scouting_};
  std::ranges::copy(session_.begin(feed), std::back_inserter(cut_events_));
  if (scouting_ && session_.wants_preview()) scout_ = reopen_();
}

bool Feeder::hold_next() {
  if (input_ended_) return false;
  std::optional<io::VideoFrame> frame;
  try {
    frame = input_->next();
  } catch (const io::DamagedInput&) {
    damage_ = std::current_exception();
  }
  input_ended_ = !frame;
  if (frame) held_.push_back(std::move(*frame));
  return !input_ended_;
}

std::optional<io::VideoFrame> Feeder::later_frame() {
  if (!scouting_) {
    const bool has_one = previewed_ < held_.size() || hold_next();
    return has_one && session_.fits(held_[previewed_].format()) ? std::optional{held_[previewed_++]} : std::nullopt;
  }
  try {
    return scout_ ? scout_->next() : std::nullopt;
  } catch (const io::DamagedInput&) {
    return std::nullopt;  // the first reader reports it when it gets there
  }
}

void Feeder::preview(const io::VideoFrame& frame) {
  try {
    session_.preview(frame.view(), frame.time);
  } catch (const std::invalid_argument& refusal) {
    throw UsageError(refusal.what());
  }
  if (learning_ && on_learning)
    on_learning(std::fmax(session_.learning_progress(), frame.time / input_->facts().duration));
}

}  // namespace rpca::cli
