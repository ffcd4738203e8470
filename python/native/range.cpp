#include "range.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "io/feed/feeder.hpp"

namespace rpca::python {
namespace {

struct Header {
  std::int32_t width = 0;
  std::int32_t height = 0;
  std::uint64_t frames = 0;
};

[[noreturn]] void refuse_bytes() { throw std::invalid_argument("the range is from another build of rpca"); }

template <class T>
void put(std::string& bytes, const std::vector<T>& items) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
}

template <class T>
std::vector<T> take(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size() / sizeof(T)) refuse_bytes();
  std::vector<T> items(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), count * sizeof(T)));
  return items;
}

void append(Range& range, std::int64_t step, const FrameReport& report) {
  range.frames.push_back({step, static_cast<std::uint32_t>(report.tracks.size()),
                          static_cast<std::uint32_t>(report.hidden.size()), report.reliable, report.scene_change});
  range.tracks.insert(range.tracks.end(), report.tracks.begin(), report.tracks.end());
  range.hidden.insert(range.hidden.end(), report.hidden.begin(), report.hidden.end());
}

/// A recorder that runs only on motion leaves long stretches with no frame.
bool is_a_pause(io::ReadOptions options) {
  const double end = std::exchange(options.end, std::numeric_limits<double>::infinity());
  const auto reader = io::open_reader(options);
  return reader && (reader->facts().origin - end) * kMicrosecondsPerSecond >= -1;
}

}  // namespace

std::string pack(const Range& range) {
  std::string bytes;
  put<Header>(bytes, {{range.width, range.height, range.frames.size()}});
  put(bytes, range.frames);
  put(bytes, range.tracks);
  put(bytes, range.hidden);
  return bytes;
}

Range unpack(std::string_view bytes) {
  const Header header = take<Header>(bytes, 1).front();
  Range range{header.width, header.height, take<Range::Frame>(bytes, header.frames), {}, {}};
  std::size_t tracks = 0;
  std::size_t hidden = 0;
  for (const Range::Frame& frame : range.frames) {
    tracks += frame.tracks;
    hidden += frame.hidden;
  }
  range.tracks = take<Track>(bytes, tracks);
  range.hidden = take<std::int64_t>(bytes, hidden);
  if (!bytes.empty()) refuse_bytes();
  return range;
}

RangeOutcome scan_range(const RangeJob& job, const Settings& settings, const std::atomic<bool>& stop) {
  const io::ReadOptions options{
      .location = job.path, .start = job.learn_from, .end = job.end, .key_frames_only = job.quick, .stop = [&stop] {
        return stop.load();
      }};
  std::optional<io::Feeder> feeder;
  try {
    feeder.emplace(options, settings);
  } catch (const std::runtime_error&) {
    if (is_a_pause(options)) return {};
    throw;
  }

  RangeOutcome outcome;
  Range& range = outcome.range;
  std::int64_t last_time = 0;
  try {
    while (const std::optional<io::VideoFrame> frame = feeder->next()) {
      const FrameReport& report = feeder->split(*frame, {}).report;
      const double seconds = feeder->input().facts().origin + frame->time;
      if (seconds < job.start - kSeam) continue;
      const std::int64_t time = std::llround(seconds * kMicrosecondsPerSecond);
      append(range, time - std::exchange(last_time, time), report);
      range.width = frame->format().width;
      range.height = frame->format().height;
    }
  } catch (const io::DamagedInput& damage) {
    outcome.damage = damage.what();
  }
  if (stop) throw io::Stopped{};
  return outcome;
}

}  // namespace rpca::python
