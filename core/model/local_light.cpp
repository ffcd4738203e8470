#include "model/local_light.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "video/level_finder.hpp"

namespace rpca {
namespace {

// In cells.
constexpr int kGlowBlock = 4;
// A block glows if it is off by this many times its median error, and by these levels more.
constexpr float kGlowErrors = 4;
constexpr float kGlowSpareLevels = 0.5F;
// Levels added to both sides of a ratio of brightness, which would be wild in the dark.
constexpr float kRatioFloor = 1;

float median_of_copy(const cv::Mat1f& values) {
  cv::Mat1f copy = values.clone();
  return median_of({copy[0], copy.total()});
}

// The middle of the densest quarter of one value or more. A wide glow would shift their median, but spreads the values
// that it touches thinly.
float commonest_of(std::span<const float> all) {
  constexpr std::size_t kEnoughValues = 512;
  std::vector<float> values;
  for (std::size_t i = 0; i < all.size(); i += (all.size() / kEnoughValues) | 1U) values.push_back(all[i]);
  std::ranges::sort(values);
  const std::size_t quarter = values.size() / 4;
  const auto width_from = [&](std::size_t first) { return values[first + quarter] - values[first]; };
  std::size_t densest = 0;
  for (std::size_t first = 1; first + quarter < values.size(); ++first) {
    if (width_from(first) < width_from(densest)) densest = first;
  }
  return values[densest + quarter / 2];
}

// A row for each sample, and a column for each block.
cv::Mat1f block_brightness(const Layout& grid, std::span<const Sample* const> samples) {
  const cv::Size cells = size_of(grid.format());
  const cv::Size blocks = squares_of(cells, kGlowBlock);
  const auto black = static_cast<float>(grid.centre()[0]);
  cv::Mat1f means(static_cast<int>(samples.size()), blocks.area());
  for (int j = 0; j < means.rows; ++j) {
    const cv::Mat1b luma = plane_of(samples[j]->picture.grid);
    for (int block = 0; block < means.cols; ++block) {
      const cv::Rect area = square_at(block % blocks.width, block / blocks.width, kGlowBlock, cells);
      int sum = 0;
      for (int y = area.y; y < area.br().y; ++y) {
        for (int x = area.x; x < area.br().x; ++x) sum += luma(y, x);
      }
      means(j, block) = std::max(static_cast<float>(sum) / static_cast<float>(area.area()) - black, 0.0F) + kRatioFloor;
    }
  }
  return means;
}

cv::Mat1f column_medians(const cv::Mat1f& values) {
  cv::Mat1f medians(1, values.cols);
  std::vector<float> column(values.rows);
  for (int x = 0; x < values.cols; ++x) {
    for (int y = 0; y < values.rows; ++y) column[y] = values(y, x);
    medians(0, x) = median_of(column);
  }
  return medians;
}

// How far each block of each sample is from its usual brightness, once all samples are in the same light.
cv::Mat1f local_errors(cv::Mat1f means) {
  const cv::Mat1f rough = column_medians(means);
  for (int j = 0; j < means.rows; ++j) {
    const cv::Mat1f ratios = means.row(j) / rough;
    means.row(j) /= commonest_of({ratios[0], ratios.total()});
  }
  return cv::abs(means - cv::repeat(column_medians(means), means.rows, 1));
}

}  // namespace

bool light_is_local(const Settings& settings, const VideoFormat& format) {
  return settings.local_light == Tristate::kAuto ? !is_measurement(format) : settings.local_light == Tristate::kOn;
}

float common_gain(const cv::Mat1f& sums, const cv::Mat1f& weights) {
  std::vector<float> gains;
  for (int i = 0; i < sums.size().area(); ++i) {
    if (weights(i) > 0) gains.push_back(sums(i) / weights(i));
  }
  return gains.empty() ? 1 : commonest_of(gains);
}

Factors brightness_only(Factors factors) {
  factors.rank = 1;
  for (Coefficients& coefficients : factors.of_sample) coefficients = {coefficients[0], 0, 0};
  return factors;
}

std::vector<BitMask> find_glows(const Layout& grid, std::span<const Sample* const> samples) {
  const cv::Size cells = size_of(grid.format());
  const int across = squares_of(cells, kGlowBlock).width;
  const cv::Mat1f errors = local_errors(block_brightness(grid, samples));
  // A few samples tell a block's own error poorly, so it is taken to be no less than is usual in the frame.
  const cv::Mat1f usual = column_medians(errors);
  const float least = median_of_copy(usual);
  std::vector<BitMask> glows(samples.size(), BitMask{cells});
  for (int j = 0; j < errors.rows; ++j) {
    for (int block = 0; block < errors.cols; ++block) {
      if (errors(j, block) <= kGlowErrors * std::max(usual(0, block), least) + kGlowSpareLevels) continue;
      glows[j].fill(square_at(block % across, block / across, kGlowBlock, cells), true);
    }
    glows[j].dilate(kGlowBlock);
  }
  return glows;
}

}  // namespace rpca
