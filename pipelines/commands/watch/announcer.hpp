#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "commands/common/event_log.hpp"
#include "commands/watch/alerts/mqtt.hpp"
#include "commands/watch/record/still.hpp"
#include "commands/watch/review/catalogue.hpp"
#include "io/frames/worker.hpp"

namespace rpca::cli {

/// Tells the log, the hook, the broker and the review page. A thread of its own first draws and saves the snapshot, so
/// that it is there for whoever hears of it; then each of them has a queue, so that none holds up another.
class Announcer {
 public:
  struct Options {
    std::string name{};
    std::string hook{};
    std::optional<Broker> broker{};
    std::filesystem::path folder{};  ///< absolute; empty if nothing is recorded
    Retention retention{};
  };

  /// `log` must outlive it.
  Announcer(const Options& options, EventLog& log, const io::InputFacts& input);

  /// Whether anyone gets snapshots.
  [[nodiscard]] bool wants_stills() const { return catalogue_ || mqtt_; }

  /// `still` becomes the alert's JPEG, and its snapshot file if it names one.
  void announce(Alert alert, std::optional<Still> still = {});
  /// `still` becomes the entry's snapshot.
  void file(Catalogue::Change change, std::optional<Still> still = {});

  /// Throws if something could not be written.
  void check();
  /// Delivers what is left to all but the log.
  void finish();

 private:
  void submit(std::function<void()> job);

  std::filesystem::path folder_;
  EventLog& log_;
  std::optional<Outbox<Alert>> hook_;
  std::optional<MqttPublisher> mqtt_;
  std::optional<Outbox<Catalogue::Change>> catalogue_;
  io::Worker<void> worker_;  // last, so that it ends before what it uses
};

}  // namespace rpca::cli
