#include "commands/watch/review/catalogue.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <ctime>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <system_error>
#include <vector>

#include "cli/output_file.hpp"
#include "commands/common/private_file.hpp"
#include "commands/watch/camera_id.hpp"
#include "commands/watch/record/torn_end.hpp"
#include "commands/watch/review/page.hpp"

namespace rpca::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::size_t kEntriesInASheet = 250;
constexpr std::string_view kSheetCall = "rpcaSheet(";
constexpr std::string_view kCallEnd = ");\n";
constexpr std::array kFileKeys{"clip", "snapshot"};

/// Empty if there is no such file. One that cannot be read must not pass for one that is damaged.
std::string text_of(const fs::path& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file && errno != ENOENT) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot read '{}'", path.string()));
  }
  return {std::istreambuf_iterator<char>{file}, {}};
}

// In ASCII, so that it does not matter which encoding a web server states.
std::string as_script(std::string_view call, const Json& value) {
  return fmt::format("{}{}{}", call, value.dump(-1, ' ', true, Json::error_handler_t::replace), kCallEnd);
}

/// Makes the folder, and keeps other processes out of it until the result is destroyed.
Descriptor lock_folder(const fs::path& data) {
  make_private_folder(data);
  Descriptor lock{open((data / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0660)};
  if (!lock || flock(lock.get(), LOCK_EX) != 0) fail_to_write(data / "lock");
  return lock;
}

/// One of a camera's sheets, events.ID.NUMBER.js.
struct EntrySheet {
  fs::path path;
  std::optional<Json> entries{};  // once it has been read
  bool changed = false;

  /// A sheet that is damaged counts as empty, so its files stay.
  Json& read() {
    if (entries) return *entries;
    const std::string text = text_of(path);
    const bool framed = text.starts_with(kSheetCall) && text.ends_with(kCallEnd);
    entries =
        framed ? Json::parse(text.begin() + kSheetCall.size(), text.end() - kCallEnd.size(), nullptr, false) : Json{};
    const auto is_entry = [](const Json& entry) { return entry.contains("saved") && entry["saved"].is_number(); };
    if (!entries->is_array() || !std::ranges::all_of(*entries, is_entry)) {
      warn(fmt::format("'{}' is damaged, so its events leave the review page; their files stay", path.string()));
      entries = Json::array();
      changed = true;
    }
    return *entries;
  }

  void write() const {
    if (!changed) return;
    if (!entries->empty()) return replace_file(path, as_script(kSheetCall, *entries));
    unlink(path.c_str());
  }
};

std::string sheet_prefix(const std::string& camera) { return "events." + camera_id(camera) + '.'; }

std::map<std::int64_t, EntrySheet> sheets_of(const fs::path& data, const std::string& camera) {
  const std::string prefix = sheet_prefix(camera);
  std::map<std::int64_t, EntrySheet> sheets;
  for (const fs::directory_entry& file : fs::directory_iterator{data}) {
    const std::string name = file.path().filename();
    if (!name.starts_with(prefix)) continue;
    std::int64_t number = 0;
    const char* rest = std::from_chars(&name[prefix.size()], name.data() + name.size(), number).ptr;
    if (number > 0 && std::string_view{rest} == ".js") sheets[number].path = file.path();
  }
  return sheets;
}

/// Empty unless the entry names a file directly in the folder.
fs::path file_of(const Json& entry, const char* key, const fs::path& folder) {
  const std::string name = entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
  return name.empty() || name.find('/') != std::string::npos ? fs::path{} : folder / name;
}

std::optional<std::uintmax_t> size_of(const fs::path& file) {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

std::string size_key(const char* key) { return std::string{key} + "-bytes"; }

/// By its size, a file is later told from one that someone has put in its place.
void note_sizes(Json& entry, const fs::path& folder) {
  for (const char* key : kFileKeys) {
    const std::optional<std::uintmax_t> bytes = size_of(file_of(entry, key, folder));
    if (bytes) entry[size_key(key)] = *bytes;
    if (!bytes) entry.erase(key);
  }
}

Json to_row(const Entry& entry, const std::string& camera, const fs::path& folder) {
  const auto rounded = [](double seconds) { return std::round(seconds * 1000) / 1000; };
  Json row{{"clip", entry.clip},          {"snapshot", entry.snapshot},  {"saved", std::time(nullptr)},
           {"time", rounded(entry.time)}, {"lead", rounded(entry.lead)}, {"duration", rounded(entry.duration)},
           {"objects", entry.objects}};
  if (!camera.empty()) row["camera"] = camera;
  if (entry.scene_change) row["scene-change"] = true;
  if (entry.continued) row["continued"] = true;
  if (entry.unix_time) row["unix-time"] = rounded(*entry.unix_time);
  if (!entry.input.empty()) row["input"] = entry.input;
  if (!entry.source.empty()) row["source"] = entry.source;
  if (!entry.source.empty() && !std::isnan(entry.offset)) row["offset"] = rounded(entry.offset);
  for (const std::string& region : entry.regions) row["regions"].push_back(region);
  for (const auto& [where, count] : entry.crossings) {
    row["crossings"].push_back({{"line", where.first}, {"direction", where.second}, {"count", count}});
  }
  if (entry.open) row["open"] = true;
  if (!entry.open) note_sizes(row, folder);
  return row;
}

/// The entry that is being changed is nearly always in the last sheet.
bool replace_row(std::map<std::int64_t, EntrySheet>& sheets, const std::string& clip, const Json& row) {
  for (auto& [number, sheet] : std::views::reverse(sheets)) {
    Json& entries = sheet.read();
    const auto old = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const Json& entry) { return entry.contains("clip") && entry["clip"] == clip; });
    if (old == entries.rend()) continue;
    *old = row;
    return sheet.changed = true;
  }
  return false;
}

/// A clip is locked for as long as it is being written.
bool is_being_written(const fs::path& clip) {
  const Descriptor file{open(clip.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  return file && flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

/// Those of an entry's files that are still as they were written.
std::map<fs::path, std::uintmax_t> own_files(const Json& entry, const fs::path& folder) {
  std::map<fs::path, std::uintmax_t> files;
  for (const char* key : kFileKeys) {
    const fs::path file = file_of(entry, key, folder);
    const std::optional<std::uintmax_t> bytes = size_of(file);
    if (bytes && (entry.contains("open") || entry.value(size_key(key), Json{}) == *bytes)) files[file] = *bytes;
  }
  return files;
}

/// Returns whether it changed the entry.
bool close_if_cut_off(Json& entry, const fs::path& folder) {
  if (!entry.contains("open") || is_being_written(file_of(entry, "clip", folder))) return false;
  for (const auto& [file, bytes] : own_files(entry, folder)) unlink(draft_of(file).c_str());
  drop_torn_end(file_of(entry, "clip", folder));
  entry.erase("open");
  entry["cut-off"] = true;
  note_sizes(entry, folder);
  return true;
}

}  // namespace

Catalogue::Catalogue(fs::path folder, std::string camera)
    : folder_{std::move(folder)}, data_{folder_ / "index-data"}, camera_{std::move(camera)} {}

void Catalogue::save(std::span<const Change> changes) {
  const Descriptor lock = lock_folder(data_);
  std::map<std::int64_t, EntrySheet> sheets = sheets_of(data_, camera_);
  for (const Change& change : changes) {
    Json row = to_row(change.entry, camera_, folder_);
    if (!change.is_new && replace_row(sheets, change.entry.clip, row)) continue;
    if (sheets.empty() || sheets.rbegin()->second.read().size() >= kEntriesInASheet) {
      const std::int64_t number = sheets.empty() ? 1 : sheets.rbegin()->first + 1;
      sheets[number] = {data_ / fmt::format("{}{}.js", sheet_prefix(camera_), number), Json::array()};
    }
    sheets.rbegin()->second.entries->push_back(std::move(row));
    sheets.rbegin()->second.changed = true;
  }
  for (const auto& [number, sheet] : sheets) sheet.write();
  write_sheet_list();
  write_page();
}

void Catalogue::tidy(const Retention& retention) {
  constexpr double kSecondsInADay = 24 * 3600;
  const Descriptor lock = lock_folder(data_);
  std::map<std::int64_t, EntrySheet> sheets = sheets_of(data_, camera_);
  const double earliest = static_cast<double>(std::time(nullptr)) - retention.days * kSecondsInADay;
  std::uintmax_t total = 0;  // of the entries that are newer
  std::exception_ptr failure;
  for (auto& [number, sheet] : std::views::reverse(sheets)) {
    Json& entries = sheet.read();
    for (std::size_t index = entries.size(); index-- > 0;) {
      Json& entry = entries[index];
      sheet.changed |= close_if_cut_off(entry, folder_);
      const std::map<fs::path, std::uintmax_t> files = own_files(entry, folder_);
      for (const auto& [file, bytes] : files) total += bytes;
      if (entry.contains("open")) continue;
      const bool too_old = retention.days > 0 && entry["saved"].get<double>() < earliest;
      const bool too_much = retention.bytes > 0 && total > retention.bytes;
      if (too_old || too_much) {
        for (const auto& [file, bytes] : files) unlink(file.c_str());
      }
      const auto exists = [&](const char* key) { return size_of(file_of(entry, key, folder_)).has_value(); };
      if (std::ranges::any_of(kFileKeys, exists)) continue;
      entries.erase(index);
      sheet.changed = true;
    }
    // On a full disk, older sheets must still get their turn to make room.
    try {
      sheet.write();
    } catch (const std::runtime_error&) {
      failure = std::current_exception();
    }
    sheet.entries.reset();
  }
  if (std::ranges::any_of(sheets, [](const auto& sheet) { return sheet.second.changed; })) write_sheet_list();
  if (failure) std::rethrow_exception(failure);
}

// Each name comes with a stamp, by which an open page sees that the sheet has changed.
void Catalogue::write_sheet_list() const {
  Json list = Json::object();
  for (const fs::directory_entry& file : fs::directory_iterator{data_}) {
    const std::string name = file.path().filename();
    if (!name.starts_with("events.") || !name.ends_with(".js")) continue;
    list[name] = short_hash(fmt::format("{} {}", file.last_write_time().time_since_epoch().count(), file.file_size()));
  }
  const std::string script = as_script("rpcaSheets(", list);
  if (script == text_of(data_ / "sheets.js")) return;  // so a camera starts, and raises alerts, on a full disk too
  replace_file(data_ / "sheets.js", script);
  sync_folder(data_);
}

void Catalogue::write_page() {
  const fs::path path = folder_ / "index.html";
  const std::string present = text_of(path);
  if (present == review_page()) return;
  if (!fs::exists(fs::symlink_status(path)) || present.find(kPageMark) != std::string::npos) {
    replace_file(path, review_page());
  } else if (!std::exchange(warned_of_page_, true)) {
    warn(fmt::format("'{}' is someone else's, so the folder gets no review page", path.string()));
  }
}

void keep_catalogue(Catalogue catalogue, const Retention& retention, Outbox<Catalogue::Change>::Queue& changes) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::minutes kTidyInterval{10};
  Clock::time_point next_tidy = Clock::now() + kTidyInterval;
  // Before the first save, since a full disk may need the room.
  catalogue.tidy(retention);
  catalogue.save({});
  while (!changes.drained()) {
    std::vector<Catalogue::Change> batch;
    for (auto change = changes.take(next_tidy - Clock::now()); change; change = changes.take(Clock::duration{})) {
      batch.push_back(std::move(*change));
    }
    if (!batch.empty()) catalogue.save(batch);
    const bool grown = std::ranges::any_of(batch, [](const Catalogue::Change& change) { return !change.entry.open; });
    if (Clock::now() < next_tidy && (!grown || retention.bytes == 0)) continue;
    catalogue.tidy(retention);
    next_tidy = Clock::now() + kTidyInterval;
  }
}

}  // namespace rpca::cli
