#include <algorithm>
#include <atomic>
#include <iterator>
#include <stdexcept>

#include "bindings.hpp"
#include "convert.hpp"
#include "io/read/listing.hpp"
#include "io/read/reader.hpp"
#include "joiner.hpp"

namespace rpca::python {
namespace {

struct StopFlag {
  std::atomic<bool> is_set = false;
};

/// The duration, whether a range can start without decoding all before it, and the files that hold the frames.
py::tuple probe(const std::string& path) {
  io::InputFacts facts;
  {
    const py::gil_scoped_release unlocked;
    facts = io::open_reader({.location = path, .threads = 1})->facts();
  }
  if (!facts.repeatable) throw std::invalid_argument("'" + facts.name + "' is live, and scan reads files");
  py::list files;
  for (const std::filesystem::path& file : facts.files) files.append(to_str(file.native()));
  return py::make_tuple(facts.duration, facts.seekable, files);
}

py::tuple scan_packed(const std::string& path, double learn_from, double start, double end, bool quick,
                      const Settings& settings, const StopFlag& stop) {
  RangeOutcome outcome;
  {
    const py::gil_scoped_release unlocked;
    outcome = scan_range({path, learn_from, start, end, quick}, settings, stop.is_set);
  }
  return py::make_tuple(py::bytes{pack(outcome.range)}, to_str(outcome.damage));
}

/// The events of one file.
class EventJoiner {
 public:
  explicit EventJoiner(Settings settings) : settings_{std::move(settings)} {}

  void add(std::string_view packed) {
    const Range range = unpack(packed);
    if (!range.frames.empty()) motion_.set_format({&pixel_format("GRAY8"), range.width, range.height});
    joiner_.add(range,
                [this](double time, const FrameReport& report) { note(motion_.update(report, time, settings_)); });
  }

  /// Ends what is open, as where a range is missing, and gives the events since the last call.
  py::list finish() {
    note(motion_.finish());
    return to_list(std::exchange(events_, {}));
  }

 private:
  void note(std::span<const MotionEvent> events) { std::ranges::copy(events, std::back_inserter(events_)); }

  Settings settings_;
  Joiner joiner_;
  MotionTracker motion_;
  std::vector<MotionEvent> events_;
};

/// Rows of the time and the fields of a track, each as the 8 bytes of an integer or a double.
py::bytes joined_rows(Joiner& joiner, std::string_view packed) {
  std::string rows;
  const auto put = [&rows]<class T>(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      const std::int64_t whole = value;
      rows.append(reinterpret_cast<const char*>(&whole), sizeof whole);
    } else if constexpr (std::is_aggregate_v<T> || std::is_floating_point_v<T>) {
      rows.append(reinterpret_cast<const char*>(&value), sizeof(double));  // each starts with its double
    }
  };
  {
    const py::gil_scoped_release unlocked;
    joiner.add(unpack(packed), [&](double time, const FrameReport& report) {
      for (const Track& track : report.tracks) {
        put(time);
        for (const Field& field : fields(track)) std::visit(put, field.value);
      }
    });
  }
  return rows;
}

}  // namespace

void bind_scan(py::module_& module) {
  py::class_<StopFlag>(module, "StopFlag").def(py::init()).def("set", [](StopFlag& flag) { flag.is_set = true; });
  module.def("is_video_name", [](const std::string& name) { return io::is_video_name(name); });
  module.def("probe", probe);
  module.def("scan_range", scan_packed);
  module.def("blank_track", [] { return to_dict(fields(Track{})); });
  py::class_<EventJoiner>(module, "EventJoiner")
      .def(py::init<Settings>())
      .def("add", &EventJoiner::add, WithoutGil{})
      .def("finish", &EventJoiner::finish);
  py::class_<Joiner>(module, "TrackJoiner").def(py::init()).def("add", joined_rows);
}

}  // namespace rpca::python
