#include "rpca/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "engine/look_ahead.hpp"
#include "engine/model_saver.hpp"
#include "objects/track_ids.hpp"
#include "rpca/options.hpp"
#include "rpca/zones.hpp"
#include "storage/starting_model.hpp"

namespace rpca {
namespace {

namespace fs = std::filesystem;

void require_access(const fs::path& path, int mode, std::string_view purpose, const std::string& name) {
  if (access(path.c_str(), mode) == 0) return;
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(), fmt::format("cannot {} {}", purpose, name)};
}

}  // namespace

void check_settings(const Settings& settings) {
  validate(settings);
  for (const std::string* picture : {&settings.zones_picture, &settings.empty_scene}) {
    if (!picture->empty()) require_access(*picture, R_OK, "read the picture", *picture);
  }
  if (has_model_to_load(settings)) require_access(settings.load_model, R_OK, "read the model", settings.load_model);
  if (!settings.save_model.empty()) {
    require_access(fs::absolute(settings.save_model).parent_path() / ".", W_OK, "write the model", settings.save_model);
  }
}

class Session::Impl {
 public:
  Impl(const Settings& settings, Host host) : settings{settings}, saver{settings}, host_{std::move(host)} {
    check_settings(settings);
  }

  void begin(Feed feed) {
    // The old model goes first, so that two are never in memory.
    replace_engine(std::nullopt);
    replace_engine(Engine{feed.format, settings, feed.pacing});
    try {
      apply_zones(settings);
      if (!has_begun_ && restore()) feed.learns_first = false;
    } catch (...) {
      replace_engine(std::nullopt);
      throw;
    }
    has_begun_ = true;
    pacing_ = feed.pacing;
    ids.forget();
    motion.set_format(feed.format);
    look_ahead = {feed, settings};
    log("new model for {}x{} {}, {}", feed.format.width, feed.format.height, feed.format.pixel->name,
        feed.pacing == Pacing::kLive ? "live: no frame waits for a solve" : "from a file: solves end at fixed frames");
  }

  Result split(ConstFrameView frame, double time, const Outputs& outputs) {
    const EngineStats before = running().stats();
    if (saver.save_if_due(*engine, pacing_, time)) log("{:.3f} s: saving the model to {}", time, settings.save_model);
    engine->defer_updates(defers_updates && before.solves > 0 && before.model_age < settings.history);
    engine->set_damaged(is_damaged);
    look_ahead.note_split();
    const FrameReport& report = ids.renumber(engine->split(frame, time, outputs));
    has_tracks = !report.tracks.empty() || !report.hidden.empty();

    if (report.scene_change) log("{:.3f} s: scene change", time);
    if (const EngineStats now = engine->stats(); now.solves > before.solves) {
      log("{:.3f} s: solve {} took {:.1f} ms, and gave rank {} from {} samples", time, now.solves,
          1000 * now.solve_seconds, now.rank, now.samples);
    }
    const std::span<const MotionEvent> events = motion.update(report, time, settings);
    if (std::ranges::count(events, MotionEvent::Kind::kAdrift, &MotionEvent::kind) > 0) {
      warning_ = fmt::format(
          "at {:.1f} s the camera's motion could not be followed, as in a whip pan, before a blank wall or on a camera "
          "that travels; masks are unreliable until the scene is found again",
          time);
    }
    return {report, events, warning_.empty() ? saver.take_failure() : std::exchange(warning_, {}),
            motion.at_best_frame(), motion.site()};
  }

  void adjust(const Settings& wanted) {
    // One bad value must not hold up the rest.
    std::exception_ptr refusal;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const std::exception&) {
        if (!refusal) refusal = std::current_exception();
      }
    };
    Settings next = settings;
    for (const Option& option : options()) {
      const auto take = [&](const auto& kind) {
        if (next.*kind.member == wanted.*kind.member) return;
        validate(wanted, option);
        next.*kind.member = wanted.*kind.member;
      };
      if (option.adjustable) attempt([&] { std::visit(take, option.kind); });
    }
    Settings rest = next;
    rest.zones = settings.zones;
    rest.zones_picture = settings.zones_picture;
    settings = rest;
    if (engine) engine->adjust(settings);
    attempt([&] {
      if (engine && next != settings) apply_zones(next);
      settings = next;
    });
    if (refusal) std::rethrow_exception(refusal);
  }

  void cancel() {
    const std::scoped_lock lock{engine_lock_};
    if (engine) engine->cancel();
  }

  Engine& running() {
    if (!engine) throw std::logic_error("a session needs begin() before its first frame");
    return *engine;
  }

  Settings settings;
  std::optional<Engine> engine;
  LookAhead look_ahead;
  TrackIds ids;
  MotionTracker motion;
  ModelSaver saver;
  bool defers_updates = false;
  bool is_damaged = false;
  bool has_tracks = false;

 private:
  template <class... Values>
  void log(fmt::format_string<Values...> text, Values&&... values) const {
    if (host_.log) host_.log(fmt::format(text, std::forward<Values>(values)...));
  }

  void replace_engine(std::optional<Engine> next) {
    const std::scoped_lock lock{engine_lock_};
    // The old one dies with the argument, after the lock is released.
    engine.swap(next);
  }

  [[nodiscard]] Frame read_picture(const std::string& path, const VideoFormat& format) const {
    if (!host_.read_picture) throw std::invalid_argument(fmt::format("reading {} needs a Host::read_picture", path));
    return host_.read_picture(path, format);
  }

  void apply_zones(const Settings& from) {
    const VideoFormat& format = engine->format();
    const Frame picture = from.zones_picture.empty() ? Frame{} : read_picture(from.zones_picture, format.mask_format());
    engine->ignore(draw_zones(parse_zones(from.zones), picture, format));
  }

  bool restore() {
    const VideoFormat& format = engine->format();
    Snapshot snapshot{format, {}};
    StartingModel saved = load_starting_model(settings, format);
    warning_ = saved.warning;
    if (saved.snapshot) {
      log("starting from the model {}", settings.load_model);
      snapshot = std::move(*saved.snapshot);
    } else if (!settings.empty_scene.empty()) {
      log("starting from the picture {}", settings.empty_scene);
      snapshot.samples.push_back({0, read_picture(settings.empty_scene, format)});
    } else {
      return false;
    }
    engine->restore(snapshot);
    return true;
  }

  Host host_;
  std::mutex engine_lock_;  // held to replace the engine, and by cancel() to reach it
  Pacing pacing_ = Pacing::kFile;
  bool has_begun_ = false;
  std::string warning_;  // for the next result
};

Session::Session(const Settings& settings, Host host) : impl_{std::make_unique<Impl>(settings, std::move(host))} {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

bool Session::fits(const VideoFormat& format) const { return impl_->engine && impl_->engine->format() == format; }

std::span<const MotionEvent> Session::begin(const Feed& feed) {
  impl_->begin(feed);
  return end_event();
}

bool Session::wants_preview() const { return impl_->look_ahead.wants_more(); }
double Session::learning_progress() const { return impl_->look_ahead.learning_progress(); }

void Session::preview(ConstFrameView frame, double time) {
  Engine& engine = impl_->running();
  impl_->look_ahead.note_preview(time, static_cast<bool>(frame));
  if (!impl_->is_damaged) engine.preview(frame, time);
}

void Session::drop_previews() { impl_->look_ahead.clear(); }

Session::Result Session::split(ConstFrameView frame, double time, const Outputs& outputs) {
  return impl_->split(frame, time, outputs);
}

std::optional<std::vector<Object>> Session::glance(ConstFrameView frame) { return impl_->running().glance(frame); }
bool Session::is_idle() const { return !impl_->has_tracks && !impl_->motion.in_motion(); }

std::span<const MotionEvent> Session::end_event() {
  impl_->has_tracks = false;
  impl_->ids.cut();
  return impl_->motion.finish();
}

std::span<const MotionEvent> Session::reset() {
  if (impl_->engine) impl_->engine->reset();
  return end_event();
}

void Session::adjust(const Settings& settings) { impl_->adjust(settings); }
void Session::defer_updates(bool defer) { impl_->defers_updates = defer; }
void Session::set_damaged(bool damaged) { impl_->is_damaged = damaged; }
void Session::cancel() { impl_->cancel(); }
std::shared_future<bool> Session::save() { return impl_->saver.save(impl_->engine ? &*impl_->engine : nullptr); }
void Session::draw_background(FrameView out) { impl_->running().draw_background(out); }
Snapshot Session::snapshot() const { return impl_->engine ? impl_->engine->snapshot() : Snapshot{}; }
const Settings& Session::settings() const { return impl_->settings; }
EngineStats Session::stats() const { return impl_->engine ? impl_->engine->stats() : EngineStats{}; }

}  // namespace rpca
