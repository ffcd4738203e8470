#include "commands/common/track_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <vector>

#include "cli/flags.hpp"
#include "commands/common/csv.hpp"
#include "commands/common/json.hpp"
#include "io/read/names.hpp"
#include "io/read/stretch.hpp"
#include "rpca/fields.hpp"

namespace rpca::cli {

Flag tracks_flag(std::string& name) {
  Flag flag = text_flag("tracks", "FILE",
                        "Write every object in every frame, with its id: .csv with a header, or .txt in MOTChallenge's "
                        "format. - is CSV on standard output.",
                        name);
  flag.set = [set = flag.set](const std::string& text) {
    set(text);
    const std::string extension = io::lower_case_extension(text);
    if (text == "-" || text == "/dev/null" || extension == ".csv" || extension == ".txt") return;
    throw std::invalid_argument(fmt::format("cannot tell a format from the name '{}'; end it in .csv or .txt", text));
  };
  return flag;
}

TrackLog::TrackLog(const std::string& name, FileClaims& claims, const io::Reader& input, const Settings& settings)
    : input_{input},
      is_csv_{io::lower_case_extension(name) != ".txt"},
      has_regions_{!parse_regions(settings.regions).empty()},
      file_{name, claims} {}

void TrackLog::write(const io::VideoFrame& frame, const Session::Result& result) {
  std::string text = ++frame_ == 1 && is_csv_ ? csv_header() : "";
  for (const Track& track : result.report.tracks) {
    text += is_csv_ ? csv_row(frame.time, track, result.site) : challenge_row(track);
  }
  frame_ += io::frames_in(frame) - 1;
  if (!text.empty()) file_.write(text.data(), text.size());
}

std::string TrackLog::csv_header() const {
  std::string line = "frame,time";
  for (const Field& field : fields(Track{})) line += fmt::format(",{}", field.name);
  if (has_regions_) line += ",regions";
  if (input_.facts().several) line += ",file";
  return line + '\n';
}

std::string TrackLog::csv_row(double time, const Track& track, const Site& site) const {
  const double origin = input_.facts().origin;
  std::string line = fmt::format("{},{:.6f}", frame_, origin + time);
  for (const Field& field : fields(track)) line += ',' + json_value(field, origin);
  if (has_regions_) {
    std::vector<std::string> names;
    site.add_names(site.regions_of(track), names);
    line += ',' + csv_text(fmt::format("{}", fmt::join(names, ";")));
  }
  if (input_.facts().several) line += ',' + csv_text(input_.place_of(time).file);
  return line + '\n';
}

// The format counts pixels from 1, and ends with a confidence and a place in the world, which is unknown.
std::string TrackLog::challenge_row(const Track& track) const {
  return fmt::format("{},{},{},{},{},{},1,-1,-1,-1\n", frame_, track.id, track.x + 1, track.y + 1, track.width,
                     track.height);
}

}  // namespace rpca::cli
