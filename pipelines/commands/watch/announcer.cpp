#include "commands/watch/announcer.hpp"

#include "commands/common/private_file.hpp"
#include "commands/watch/alerts/hook.hpp"
#include "commands/watch/camera_id.hpp"
#include "commands/watch/first_failure.hpp"

namespace rpca::cli {

Announcer::Announcer(const Options& options, EventLog& log, const io::InputFacts& input)
    : folder_{options.folder}, log_{log} {
  if (!options.hook.empty()) {
    hook_.emplace("the --on-event command", input.live ? Backlog::kDropOldest : Backlog::kWait,
                  [hook = options.hook, name = options.name](auto& alerts) { run_hooks(hook, name, alerts); });
  }
  if (options.broker) {
    // Cameras without a name must still not take each other's topics.
    const std::string name = options.name.empty() ? "camera-" + short_hash(input.name) : options.name;
    mqtt_.emplace(*options.broker, camera_id(name), name);
  }
  if (!folder_.empty()) {
    catalogue_.emplace("the review page", Backlog::kWait,
                       [catalogue = Catalogue{folder_, options.name}, retention = options.retention](auto& changes) {
                         keep_catalogue(catalogue, retention, changes);
                       });
  }
}

void Announcer::announce(Alert alert, std::optional<Still> still) {
  submit([this, alert = std::move(alert), still = std::move(still)]() mutable {
    // A full disk must not silence the alarm.
    FirstFailure failure;
    failure.attempt([&] {
      if (!still) return;
      alert.jpeg = std::make_shared<const std::string>(draw_jpeg(*std::exchange(still, std::nullopt)));
      const bool is_alarm = alert.kind == name(MotionEvent::Kind::kMotionStart);  // and is replaced at the end
      if (!alert.snapshot.empty())
        replace_file(alert.snapshot, *alert.jpeg, is_alarm ? Urgency::kAtOnce : Urgency::kAwaitDisk);
    });
    if (mqtt_) mqtt_->post(alert);
    alert.jpeg.reset();
    if (hook_) hook_->post(alert);
    log_.write(alert.line);
    failure.rethrow();
  });
}

void Announcer::file(Catalogue::Change change, std::optional<Still> still) {
  submit([this, change = std::move(change), still = std::move(still)]() mutable {
    FirstFailure failure;
    failure.attempt([&] {
      if (still) replace_file(folder_ / change.entry.snapshot, draw_jpeg(*std::exchange(still, std::nullopt)));
    });
    catalogue_->post(std::move(change));
    failure.rethrow();
  });
}

void Announcer::submit(std::function<void()> job) {
  constexpr std::size_t kMostJobs = 256;  // a few of them hold a frame
  worker_.push(std::move(job));
  while (worker_.pending() > kMostJobs) worker_.pop();
}

void Announcer::check() {
  while (worker_.ready()) worker_.pop();
  log_.check();
  if (catalogue_) catalogue_->check();
}

void Announcer::finish() {
  FirstFailure failure;
  while (worker_.pending() > 0) failure.attempt([this] { worker_.pop(); });
  // All of them get the same few seconds.
  log_.close();
  if (hook_) hook_->close();
  if (mqtt_) mqtt_->close();
  if (catalogue_) failure.attempt([this] { catalogue_->finish(); });
  if (hook_) failure.attempt([this] { hook_->finish(); });
  if (mqtt_) failure.attempt([this] { mqtt_->finish(); });
  failure.rethrow();
}

}  // namespace rpca::cli
