#pragma once

#include <cmath>
#include <filesystem>
#include <opencv2/core/types.hpp>
#include <string>
#include <vector>

#include "clip.hpp"
#include "rpca/settings.hpp"

namespace rpca::bench {

/// NaN stands for what was not measured.
struct Accuracy {
  double f = NAN;
  double precision = NAN;
  double recall = NAN;
  double found = NAN;  ///< the share of the objects
  double real = NAN;   ///< the share of the blobs
  double object_f = NAN;
  double age = NAN;           ///< of the plate, or of the background at the last frame
  double peps = NAN;          ///< in per cent
  double milliseconds = NAN;  ///< of CPU time for each frame
};

struct SheetOptions {
  std::filesystem::path folder;  ///< no sheets if empty
  std::vector<int> frames;
};

/// `contender` is "plate", or a name that make_contender() takes. Unless `inset` is empty, the clip is shown inside a
/// frame of that size.
[[nodiscard]] Accuracy measure_accuracy(const Clip& clip, const std::string& contender, const Settings& settings,
                                        const SheetOptions& sheets, cv::Size inset = {});

}  // namespace rpca::bench
