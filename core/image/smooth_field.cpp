#include "image/smooth_field.hpp"

#include <algorithm>
#include <bit>

#include "image/grid.hpp"

// These are plain loops because on so few values, setting up one of OpenCV's filters takes longer than they do.
namespace rpca {
namespace {

// The weights of the next coarser field and of the prior, against a place that is fully measured.
constexpr float kCoarserWeight = 0.15F;
constexpr float kPriorWeight = 0.03F;
// That of each neighbour, across and down.
constexpr float kBeside = 0.15F;

void halve(const cv::Mat1f& in, cv::Mat1f& out) {
  out.create(squares_of(in.size(), 2));
  for (int y = 0; y < out.rows; ++y) {
    const float* above = in[2 * y];
    const float* below = in[std::min(2 * y + 1, in.rows - 1)];
    float* row = out[y];
    row[out.cols - 1] = (above[in.cols - 1] + below[in.cols - 1]) / 2;
    for (std::ptrdiff_t x = 0; x < in.cols / 2; ++x)
      row[x] = (above[2 * x] + above[2 * x + 1] + below[2 * x] + below[2 * x + 1]) / 4;
  }
}

void lean_on(const cv::Mat1f& coarser, float weight, cv::Mat1f& sums) {
  for (int y = 0; y < sums.rows; ++y) {
    const float* from = coarser[y / 2];
    float* row = sums[y];
    for (std::ptrdiff_t x = 0; x < sums.cols / 2; ++x) {
      row[2 * x] += weight * from[x];
      row[2 * x + 1] += weight * from[x];
    }
    if (sums.cols % 2 == 1) row[sums.cols - 1] += weight * from[coarser.cols - 1];
  }
}

void divide_blurred(const cv::Mat1f& sums, const cv::Mat1f& weights, float added_sum, float added_weight,
                    cv::Mat1f& field) {
  const auto blur = [beside = kBeside](float a, float b, float c) { return b + beside * (a + c - 2 * b); };
  const int width = sums.cols;
  field.create(sums.size());
  cv::Mat1f columns(2, width + 2);
  for (int y = 0; y < sums.rows; ++y) {
    const auto blur_down = [&](const cv::Mat1f& in, float* out) {
      const float* above = in[std::max(y - 1, 0)];
      const float* here = in[y];
      const float* below = in[std::min(y + 1, in.rows - 1)];
      for (int x = 0; x < width; ++x) out[x + 1] = blur(above[x], here[x], below[x]);
      out[0] = out[1];
      out[width + 1] = out[width];
      return out;
    };
    const float* sum = blur_down(sums, columns[0]);
    const float* weight = blur_down(weights, columns[1]);
    float* row = field[y];
    for (int x = 0; x < width; ++x) {
      row[x] = (blur(sum[x], sum[x + 1], sum[x + 2]) + added_sum) /
               (blur(weight[x], weight[x + 1], weight[x + 2]) + added_weight);
    }
  }
}

}  // namespace

void SmoothField::fit(cv::Mat1f& sums, cv::Mat1f& weights, float prior, cv::Mat1f& field) {
  field.create(sums.size());
  levels_.resize(std::max<int>(std::bit_width(static_cast<unsigned>(std::min(sums.rows, sums.cols))) - 2, 1));
  levels_[0] = {sums, weights, field};
  for (auto level = levels_.begin() + 1; level != levels_.end(); ++level) {
    halve(level[-1].sums, level->sums);
    halve(level[-1].weights, level->weights);
  }
  auto level = levels_.rbegin();
  divide_blurred(level->sums, level->weights, kPriorWeight * prior, kPriorWeight, level->field);
  for (++level; level != levels_.rend(); ++level) {
    constexpr float kOverwhelming = 100;
    const float weight = levels_.rend() - level <= halvings_ ? kOverwhelming : kCoarserWeight;
    lean_on(level[-1].field, weight, level->sums);
    divide_blurred(level->sums, level->weights, 0, weight, level->field);
  }
}

}  // namespace rpca
