#include "rpca/subtractor.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>
#include <utility>

namespace rpca {

const PixelFormat* interleaved_format(int channels, int bits) {
  // GStreamer has no such format, so it is not among pixel_formats().
  static constexpr PixelFormat kDeepBgr{"BGR48_LE", ColourModel::kRgb, 16, {{{0, 2, 3}, {0, 1, 3}, {0, 0, 3}}}};
  if (bits == 8 && channels == 1) return &pixel_format("GRAY8");
  if (bits == 8 && channels == 3) return &pixel_format("BGR");
  if (bits == 8 && channels == 4) return &pixel_format("BGRA");
  if (bits == 16 && channels == 1) return &pixel_format("GRAY16_LE");
  return bits == 16 && channels == 3 ? &kDeepBgr : nullptr;
}

Subtractor::Subtractor(const Settings& settings, double frame_rate, Host host)
    : session_{settings, std::move(host)}, frame_rate_{frame_rate}, freeze_{settings.freeze} {
  if (settings.lookahead > 0) {
    throw std::invalid_argument("a subtractor answers each frame at once, so lookahead must be 0");
  }
  if (!(frame_rate > 0) || !std::isfinite(frame_rate)) {
    throw std::invalid_argument(fmt::format("the frame rate is {}, but must be a number above 0", frame_rate));
  }
}

void Subtractor::preview(const VideoFormat& format, ConstFrameView frame) {
  if (format_.pixel != nullptr) throw std::invalid_argument("previews must come before the first frame");
  fit(format);
  session_.preview(frame, static_cast<double>(previews_++) / frame_rate_);
  session_.drop_previews();
}

Session::Result Subtractor::split(const VideoFormat& format, ConstFrameView frame, const Outputs& outputs,
                                  double learning_rate, std::optional<double> time) {
  validate(format);
  events_.clear();
  format_ = {};
  fit(format);
  if (learning_rate >= 1) note(session_.reset());
  if (const bool freezes = freeze_ || learning_rate == 0; freezes != session_.settings().freeze) {
    Settings changed = session_.settings();
    changed.freeze = freezes;
    session_.adjust(changed);
  }
  if (time && std::isfinite(*time)) {
    last_given_time_ = *time;
    frames_since_ = 0;
  }
  const double now = last_given_time_ + static_cast<double>(frames_since_++) / frame_rate_;

  Session::Result result = session_.split(frame, now, outputs);
  format_ = format;
  report_ = &result.report;
  note(result.events);
  result.events = events_;
  return result;
}

const FrameReport& Subtractor::report() const {
  static const FrameReport kNothing;
  return format_.pixel != nullptr ? *report_ : kNothing;
}

void Subtractor::draw_background(FrameView out) {
  if (format_.pixel == nullptr) throw std::logic_error("there is no background before the first frame");
  session_.draw_background(out);
}

void Subtractor::finish() {
  events_.clear();
  note(session_.end_event());
  session_.save().get();
}

void Subtractor::reset() {
  events_.clear();
  format_ = {};
  note(session_.reset());
}

void Subtractor::adjust(const Settings& settings) {
  freeze_ = settings.freeze;
  session_.adjust(settings);
}

Settings Subtractor::settings() const {
  Settings as_set = session_.settings();
  as_set.freeze = freeze_;
  return as_set;
}

void Subtractor::settle() {
  // A snapshot waits for the update, and a save for the one before it.
  if (session_.stats().solving) static_cast<void>(session_.snapshot());
  if (!session_.settings().save_model.empty()) session_.save().wait();
}

void Subtractor::fit(const VideoFormat& format) {
  if (!session_.fits(format)) note(session_.begin({.format = format, .interval = 1 / frame_rate_}));
}

void Subtractor::note(std::span<const MotionEvent> events) {
  events_.insert(events_.end(), events.begin(), events.end());
}

}  // namespace rpca
