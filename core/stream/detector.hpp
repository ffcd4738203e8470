#pragma once

#include "image/regions.hpp"
#include "rpca/settings.hpp"
#include "stream/observation.hpp"

namespace rpca {

class Detector {
 public:
  void detect(const Noise& noise, const Settings& settings, Observation& seen);

 private:
  Regions regions_;
  cv::Mat1f d_, ds_, score_, blurred_, shade_, eb_, tmp_;
  cv::Mat1b strong_, solid_, b1_, b2_;
};

}  // namespace rpca
