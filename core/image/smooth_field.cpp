#include "image/smooth_field.hpp"

#include <algorithm>
#include <array>

namespace rpca {
namespace {

// Filters the rows and turns them into columns, so that twice gives a 2-D filter. On a few hundred values, setting up
// one of OpenCV's filters takes longer than this does.
template <std::size_t Taps>
cv::Mat2f filtered_and_turned(const cv::Mat2f& in, const std::array<float, Taps>& taps) {
  cv::Mat2f out(in.cols, in.rows);
  for (int y = 0; y < in.rows; ++y) {
    const cv::Vec2f* row = in[y];
    for (int x = 0; x < in.cols; ++x) {
      cv::Vec2f sum;
      for (int at = x - static_cast<int>(Taps / 2); const float tap : taps)
        sum += tap * row[std::clamp(at++, 0, in.cols - 1)];
      out(x, y) = sum;
    }
  }
  return out;
}

}  // namespace

void smooth_field(const cv::Mat2f& measured, const FieldPrior& prior, cv::Mat1f& field) {
  constexpr std::array kNear{0.15F, 0.7F, 0.15F};
  constexpr std::array kFar{0.2F, 0.2F, 0.2F, 0.2F, 0.2F};
  const cv::Mat2f near = filtered_and_turned(filtered_and_turned(measured, kNear), kNear);
  const cv::Mat2f far = filtered_and_turned(filtered_and_turned(measured, kFar), kFar);
  field.create(measured.size());
  for (int i = 0; i < field.size().area(); ++i) {
    const float wide = (far[0][i][0] + prior.far * prior.value) / (far[0][i][1] + prior.far);
    field[0][i] = (near[0][i][0] + prior.near * wide) / (near[0][i][1] + prior.near);
  }
}

}  // namespace rpca
