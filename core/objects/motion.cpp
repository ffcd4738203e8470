#include "rpca/motion.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "objects/object_story.hpp"

namespace rpca {

class MotionTracker::Impl {
 public:
  void update(const FrameReport& report, double time, const Settings& settings) {
    lay_out(settings);
    site.move(report.scene_to_frame);
    clock_.advance(time);
    ++frame_;
    const Movers movers = follow_tracks(report, settings);
    end_missing_tracks();
    if (!movers.tracks.empty()) {
      note_motion(movers);
    } else if (run && clock_.now().elapsed - last_motion_->elapsed + kTimeSlack >= settings.quiet_time) {
      end_run();
    }
    if (report.scene_change) events.push_back({.kind = MotionEvent::Kind::kSceneChange, .time = clock_.now().time});
    if (!std::exchange(was_adrift_, report.adrift) && report.adrift) {
      events.push_back({.kind = MotionEvent::Kind::kAdrift, .time = clock_.now().time});
    }
  }

  void finish() {
    for (auto& [id, followed] : followed_) followed.story.end(site, events);
    followed_.clear();
    if (run) end_run();
  }

  /// From a motion-start to its motion-end.
  struct Run {
    Instant start;
    double best_worth = -1;
    MotionEvent end{.kind = MotionEvent::Kind::kMotionEnd};
  };

  VideoFormat format;
  Site site;
  std::optional<Run> run;
  std::vector<MotionEvent> events;
  bool at_best_frame = false;

 private:
  struct Followed {
    Followed(const Track& first, const EventClock& clock) : story{first, clock} {}

    ObjectStory story;
    std::int64_t last_frame = 0;
    std::int64_t last_run = -1;
  };

  /// The tracks that count as motion in one frame.
  struct Movers {
    std::vector<const Track*> tracks{};
    std::vector<std::int64_t> newcomers{};
    Instant since;  ///< the earliest of theirs
    Site::RegionSet regions = 0;
  };

  void lay_out(const Settings& settings) {
    const auto wanted = std::tie(settings.regions, settings.lines, format.width, format.height);
    if (wanted == layout_) return;
    site = Site{settings, format};
    layout_ = wanted;
    for (auto& [id, followed] : followed_) followed.story.forget_site();
  }

  Movers follow_tracks(const FrameReport& report, const Settings& settings) {
    Movers movers{.since = clock_.now()};
    for (const Track& track : report.tracks) {
      Followed& followed = followed_.try_emplace(track.id, track, clock_).first->second;
      followed.last_frame = frame_;
      followed.story.see(track, {clock_, site, format, settings}, events);
      const std::optional<Instant> since = followed.story.moving_since();
      if (!since) continue;
      movers.tracks.push_back(&track);
      if (since->elapsed < movers.since.elapsed) movers.since = *since;
      movers.regions |= followed.story.regions();
      if (std::exchange(followed.last_run, ended_runs_) != ended_runs_) movers.newcomers.push_back(track.id);
    }
    for (const std::int64_t id : report.hidden) {
      const auto found = followed_.find(id);
      if (found == followed_.end()) continue;
      found->second.last_frame = frame_;
      found->second.story.hide();
    }
    return movers;
  }

  void end_missing_tracks() {
    for (auto& [id, followed] : followed_) {
      if (followed.last_frame != frame_) followed.story.end(site, events);
    }
    std::erase_if(followed_, [this](const auto& entry) { return entry.second.last_frame != frame_; });
  }

  void note_motion(const Movers& movers) {
    const bool starts = !run;
    // However old its tracks are, an event does not reach back into the last one.
    if (starts) run = Run{.start = later(movers.since, last_motion_.value_or(movers.since))};
    const double least_rest = std::ranges::min(movers.tracks, {}, &Track::rest)->rest;
    last_motion_ = later(starts ? run->start : *last_motion_, clock_.ago(least_rest));

    MotionEvent& end = run->end;
    const std::size_t room = MotionEvent::kMostIds - end.ids.size();
    std::copy_n(movers.newcomers.begin(), std::min(room, movers.newcomers.size()), std::back_inserter(end.ids));
    site.add_names(movers.regions, end.regions);
    keep_if_best(movers.tracks);
    if (!starts) return;
    MotionEvent start = end;
    start.kind = MotionEvent::Kind::kMotionStart;
    start.time = run->start.time;
    // Before the events of its objects, which belong to it.
    events.insert(events.begin(), std::move(start));
  }

  void keep_if_best(const std::vector<const Track*>& tracks) {
    double worth = 0;
    for (const Track* track : tracks) worth += picture_worth(*track, format);
    at_best_frame = worth > run->best_worth;
    if (!at_best_frame) return;
    run->best_worth = worth;
    MotionEvent& end = run->end;
    end.best_time = clock_.now().time;
    end.area = 0;
    end.objects.clear();
    for (const Track* track : tracks) {
      end.area += track->area;
      end.objects.push_back(*track);
    }
    std::ranges::stable_sort(end.objects, std::greater{}, &Track::area);
  }

  void end_run() {
    run->end.time = last_motion_->time;
    run->end.duration = last_motion_->elapsed - run->start.elapsed;
    events.push_back(std::move(run->end));
    run.reset();
    ++ended_runs_;
  }

  EventClock clock_;
  std::tuple<std::string, std::string, int, int> layout_;  // that `site` was made from
  bool was_adrift_ = false;
  std::map<std::int64_t, Followed> followed_;
  std::optional<Instant> last_motion_;
  std::int64_t frame_ = 0;
  std::int64_t ended_runs_ = 0;
};

MotionTracker::MotionTracker() : impl_{std::make_unique<Impl>()} {}
MotionTracker::MotionTracker(MotionTracker&&) noexcept = default;
MotionTracker& MotionTracker::operator=(MotionTracker&&) noexcept = default;
MotionTracker::~MotionTracker() = default;

void MotionTracker::set_format(const VideoFormat& format) { impl_->format = format; }

std::span<const MotionEvent> MotionTracker::update(const FrameReport& report, double time, const Settings& settings) {
  impl_->events.clear();
  impl_->at_best_frame = false;
  impl_->update(report, time, settings);
  return impl_->events;
}

std::span<const MotionEvent> MotionTracker::finish() {
  impl_->events.clear();
  impl_->at_best_frame = false;
  impl_->finish();
  return impl_->events;
}

const Site& MotionTracker::site() const { return impl_->site; }
bool MotionTracker::in_motion() const { return impl_->run.has_value(); }
bool MotionTracker::at_best_frame() const { return impl_->at_best_frame; }

}  // namespace rpca
