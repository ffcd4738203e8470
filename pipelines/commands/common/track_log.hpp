#pragma once

#include <cstdint>
#include <string>

#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "io/read/reader.hpp"
#include "rpca/session.hpp"

namespace rpca::cli {

/// It refuses a name that tells no format.
[[nodiscard]] Flag tracks_flag(std::string& name);

/// Writes a row for every track in every frame. docs/objects.md describes the columns.
class TrackLog {
 public:
  /// `name` ends in .txt for MOTChallenge's format, and gives CSV otherwise. `input` must outlive the log.
  TrackLog(const std::string& name, FileClaims& claims, const io::Reader& input, const Settings& settings);

  /// Takes every frame, since it counts them. Throws std::system_error naming the file.
  void write(const io::VideoFrame& frame, const Session::Result& result);
  void finish(Ending ending) { file_.commit(ending); }

 private:
  [[nodiscard]] std::string csv_header() const;
  [[nodiscard]] std::string csv_row(double time, const Track& track, const Site& site) const;
  [[nodiscard]] std::string challenge_row(const Track& track) const;

  const io::Reader& input_;
  bool is_csv_;
  bool has_regions_;
  OutputFile file_;
  std::int64_t frame_ = 0;
};

}  // namespace rpca::cli
