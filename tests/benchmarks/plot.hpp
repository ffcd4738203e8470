#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace rpca::bench {

struct PlotPoint {
  std::string label;
  double frames_per_second = 0;
  double f = 0;
  bool ours = false;
};

/// An SVG of mean F-measure against speed, with speed on a logarithmic axis.
void write_plot(std::span<const PlotPoint> points, const std::filesystem::path& file);

}  // namespace rpca::bench
