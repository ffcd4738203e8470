#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "rpca/frame.hpp"

namespace rpca {

/// Notices when a camera stops seeing: it is covered, sprayed or dazzled. The model cannot tell, since a gain follows
/// the picture into black or white.
class CoverWatch {
 public:
  /// Whether nearly all that the scene showed a moment ago has been gone for a second. Call it for every frame.
  bool is_covered(const Frame& grid, double now);
  /// When that began. Only once it has returned true.
  [[nodiscard]] double lost_since() const { return lost_since_.value_or(0); }

 private:
  cv::Mat1f detail_;  // the mean of the last few seconds
  double last_look_ = 0;
  std::optional<double> lost_since_;
};

}  // namespace rpca
