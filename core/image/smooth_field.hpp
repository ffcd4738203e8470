#pragma once

#include <opencv2/core/mat.hpp>

namespace rpca {

/// What stands in where measurements are scarce, and with what weight against the share of places that have one.
struct FieldPrior {
  float near = 0;  ///< of the wide mean, against a place and its neighbours
  float far = 0;   ///< of `value`, against the wide mean
  float value = 0;
};

/// A smooth field through scattered measurements, each given as (weight * value, weight).
void smooth_field(const cv::Mat2f& measured, const FieldPrior& prior, cv::Mat1f& field);

}  // namespace rpca
