#include "commands/common/event_log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "cli/flags.hpp"
#include "commands/common/json.hpp"
#include "commands/common/private_file.hpp"

namespace rpca::cli {
namespace {

constexpr std::string_view kLineStart = R"({"event": )";

}  // namespace

/// Where the lines go. Once the log has begun, only its thread uses this.
class EventLog::File {
 public:
  File(std::string name, FileClaims& claims, bool live, bool only_output)
      : name_{std::move(name)}, needs_reader_{only_output || !live} {
    std::error_code ignored;
    if (name_ != "-" && std::filesystem::is_fifo(name_, ignored)) {
      claims.claim_to_append(name_);  // and is opened by the thread, since that waits for a reader
    } else if (live && name_ != "-") {
      claims.claim_to_append(name_);
      open_to_append();
    } else {
      file_.emplace(name_, claims);
    }
  }

  void write_lines(Outbox<std::string>::Queue& lines) {
    if (!file_) open_to_append();
    while (const std::optional<std::string> line = lines.take()) {
      if (is_kept_ && was_rotated()) open_to_append();
      try {
        put(*line);
        has_reader_ = true;
      } catch (const std::system_error& error) {
        if (needs_reader_ || error.code() != std::errc::broken_pipe) throw;
        if (std::exchange(has_reader_, false)) warn("nobody reads the events any longer; all else goes on");
      }
    }
  }

  void commit(Ending ending) { file_->commit(ending); }

 private:
  void open_to_append() {
    // It tells when people come and go.
    const Descriptor created{open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivateMode)};
    FileClaims claimed_before{false};
    file_.emplace(name_, claimed_before, true);
    is_kept_ = fstat(file_->descriptor(), &opened_) == 0 && S_ISREG(opened_.st_mode);
    if (!is_kept_) return;
    std::ifstream earlier{name_};
    std::string start(kLineStart.size(), '\0');
    start.resize(earlier.readsome(start.data(), std::ssize(start)));
    if (!kLineStart.starts_with(start)) {
      throw std::runtime_error(fmt::format("'{}' exists and is no event log, so events are not added to it", name_));
    }
    // A power cut or a full disk may have left half a line.
    if (!start.empty() && earlier.seekg(-1, std::ios::end).get() != '\n') put("\n");
  }

  [[nodiscard]] bool was_rotated() const {
    struct stat named{};
    return stat(name_.c_str(), &named) != 0 || named.st_ino != opened_.st_ino || named.st_dev != opened_.st_dev;
  }

  void put(std::string_view text) {
    file_->write(text.data(), text.size());
    if (is_kept_ && fdatasync(file_->descriptor()) != 0) fail_to_write(name_);
  }

  std::string name_;
  bool needs_reader_;
  std::optional<OutputFile> file_;
  bool is_kept_ = false;  // whether it is a file that is added to
  struct stat opened_{};
  bool has_reader_ = true;
};

Flag events_flag(std::string& name) {
  return text_flag("events", "FILE", "Write events as JSON lines. Those of a camera are added to the file.", name);
}

std::string utc_text(double unix_time) {
  const double milliseconds = std::round(1000 * unix_time);
  const double seconds = std::floor(milliseconds / 1000);
  return fmt::format("{:%FT%T}.{:03.0f}Z", fmt::gmtime(static_cast<std::time_t>(seconds)),
                     milliseconds - 1000 * seconds);
}

EventLog::EventLog(const std::string& name, FileClaims& claims, const io::Reader& input, bool only_output)
    : input_{input},
      file_{std::make_shared<File>(name, claims, input.facts().live, only_output)},
      lines_{"the reader of the events", input.facts().live ? Backlog::kDropOldest : Backlog::kWait,
             [file = file_](Outbox<std::string>::Queue& lines) { file->write_lines(lines); }} {}

std::string EventLog::describe(std::string_view kind, double time, const Record& details) const {
  const io::Place place = input_.place_of(time);
  Record record{{"event", std::string{kind}}, {"time", Field::Moment{time}}};
  if (!std::isnan(place.time_of_day)) record.push_back({"wall-clock", utc_text(place.time_of_day)});
  if (input_.facts().several) {
    const Field offset{"offset", Field::Duration{place.offset}};
    record.push_back({"file", place.file});
    if (!std::isnan(place.offset)) record.push_back(offset);
  }
  record.insert(record.end(), details.begin(), details.end());
  // Times are written as the whole input has them, whatever --start is.
  return '{' + json_members(record, input_.facts().origin) + '}';
}

void EventLog::write(const MotionEvent& event) {
  write(describe(name(event.kind), event.time, fields(event)));
  check();
}

void EventLog::finish(Ending ending) {
  if (lines_.finish()) file_->commit(ending);
}

}  // namespace rpca::cli
