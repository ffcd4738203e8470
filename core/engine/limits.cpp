#include "engine/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "image/grid.hpp"
#include "rpca/memory.hpp"
#include "rpca/options.hpp"
#include "rpca/solver.hpp"

namespace rpca {

Geometry checked_geometry(const VideoFormat& format, const Settings& settings) {
  validate(format);
  validate(settings);
  Geometry geometry{format};
  // Three bases at the most (in use, being made, and the last scene's), each twice a frame's size for each rank.
  constexpr int kWorkingFrames = 3 * 2 * kMaxRank + 4;
  const auto picture = static_cast<double>(format.frame_bytes() + geometry.grid.format().frame_bytes());
  const double window = picture * (settings.window + kWorkingFrames);
  const int pixels = format.width * format.height;
  const int sketched = settings.sketch_pixels == 0 ? pixels : std::min(settings.sketch_pixels, pixels);
  SolverOptions options;
  options.method = settings.method;
  const double solver = solver_memory(sketched, settings.window, options);
  const auto memory = static_cast<double>(machine_memory());
  if (window + solver > memory) {
    throw std::invalid_argument(fmt::format(
        "window={} and sketch-pixels={} at {}x{} need {:.1f} GB, but this machine has {:.1f} GB; {}", settings.window,
        settings.sketch_pixels, format.width, format.height, (window + solver) / 1e9, memory / 1e9,
        solver > window ? "solve on fewer pixels" : "use a smaller window, or scale the video down"));
  }
  return geometry;
}

void check_fit(const Snapshot& snapshot, const VideoFormat& format) {
  if (snapshot.samples.empty()) throw std::invalid_argument("the saved model has no samples");
  for (const Snapshot::Sample& sample : snapshot.samples) {
    const VideoFormat& saved = sample.picture.format();
    if (!sample.picture.view()) throw std::invalid_argument("the saved model has an empty sample");
    if (saved.pixel == format.pixel && size_of(saved) == size_of(format)) continue;
    throw std::invalid_argument(fmt::format("the saved model is for {}x{} {}, but the video is {}x{} {}", saved.width,
                                            saved.height, saved.pixel->name, format.width, format.height,
                                            format.pixel->name));
  }
}

}  // namespace rpca
