#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "commands/common/outbox.hpp"
#include "commands/watch/review/entry.hpp"

namespace rpca::cli {

/// The list of what one camera has recorded into a folder. The review page shows it, and nothing is ever deleted that
/// is not on it.
///
/// A page that is opened from disk can load scripts and no data, so the list is scripts in index-data/: sheets of a
/// few hundred entries, and one that names the sheets of all cameras. Each is replaced as a whole, under a lock, so any
/// number of processes may share the folder and be killed at any time.
/// Its calls throw std::runtime_error naming the file.
class Catalogue {
 public:
  struct Change {
    Entry entry;
    bool is_new = false;  ///< else it takes the place of the entry with the same clip
  };

  Catalogue(std::filesystem::path folder, std::string camera);

  /// Also writes the page, unless the folder has someone else's index.html.
  void save(std::span<const Change> changes);

  /// Deletes the oldest clips and snapshots that are over the limits, but none that is being written or that someone
  /// has changed. Forgets those that are gone, and closes the entries that a killed process left open.
  void tidy(const Retention& retention);

 private:
  void write_page();
  void write_sheet_list() const;

  std::filesystem::path folder_;
  std::filesystem::path data_;
  std::string camera_;
  bool warned_of_page_ = false;
};

/// The thread that keeps a catalogue: saves changes as they come, many at once if it is behind, and tidies.
void keep_catalogue(Catalogue catalogue, const Retention& retention, Outbox<Catalogue::Change>::Queue& changes);

}  // namespace rpca::cli
