#pragma once

#include "image/regions.hpp"
#include "stream/observation.hpp"

namespace rpca {

class Habits {
 public:
  explicit Habits(const Frame& grid);

  void learn(const Observation& seen, float elapsed, float age, float hold);
  /// The cells whose content should become background now.
  bool find_settled(const Observation& seen, float hold, cv::Mat1b& cells);
  void hidden_cells(const Observation& seen, cv::Mat1b& cells) const;
  void trust_all() { support_ = 10; }

  Noise noise;
  cv::Mat1f support_, still_, held_, anchor_, weight_;
  cv::Mat1b candidates_, calm_;
  Regions regions_;
};

}  // namespace rpca
