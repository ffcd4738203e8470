#include "image/smooth_field.hpp"

#include <opencv2/imgproc.hpp>
#include "stream/tune.hpp"

namespace rpca {

void smooth_field(const cv::Mat2f& measured, const FieldPrior& prior, cv::Mat1f& field) {
  const int kWide = TUNE(l_far, 5);
  cv::Mat2f near;
  cv::Mat2f far;
  const float c = TUNE(l_side, 0.15);
  const cv::Matx13f bell{c, 1 - 2 * c, c};
  cv::sepFilter2D(measured, near, -1, bell, bell);
  cv::blur(measured, far, {kWide, kWide});
  field.create(measured.size());
  for (int i = 0; i < field.size().area(); ++i) {
    const float wide = (far[0][i][0] + prior.far * prior.value) / (far[0][i][1] + prior.far);
    field[0][i] = (near[0][i][0] + prior.near * wide) / (near[0][i][1] + prior.near);
  }
}

}  // namespace rpca
