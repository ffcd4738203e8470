#include "detect/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/grid.hpp"

namespace rpca {
namespace {

using kernels::kBlock;
using kernels::kDark;

// Figures about the whole frame come from about this many blocks, and from at least one in this many.
constexpr int kEnoughBlocks = 400;
constexpr int kLongestStep = 7;
// A block has texture above this variance, in squared levels, and its noise.
constexpr float kLeastVariance = 16;
// Squared correlations between a block and its background.
constexpr float kAlikeCorrelation = 0.3F;
constexpr float kSameCorrelation = 0.75F;
// The shares of a block's variance that may be left unexplained if it is recognised, and if it is quiet.
constexpr float kRecognisedMisfit = 0.4F;
constexpr float kQuietMisfit = 0.1F;
constexpr float kQuietLevels = 1.5F;

bool has_texture(float variance, float noise) { return variance > kLeastVariance + 2 * noise * noise; }

bool correlates(float covariance, float variances, float least) {
  return covariance * std::abs(covariance) > least * variances;
}

}  // namespace

Blocks::Blocks(cv::Size cells) : size{cells / kBlock} {
  for (cv::Mat1f* plane : {&shown, &known, &ratio, &recognised, &quiet, &covered, &shown_variance_, &known_variance_,
                           &covariance_, &noise_, &misfit_}) {
    plane->create(size);
  }
  int step = std::clamp(size.area() / kEnoughBlocks, 1, kLongestStep);
  // A step that shares a factor with the width would keep to some of the columns.
  while (size.width > 0 && std::gcd(step, size.width) > 1) ++step;
  for (int index = step / 2; index < size.area(); index += step) some.push_back(index);
}

void Blocks::compare(const Registration& view, const Frame& background, const Noise& noise,
                     const BitMask& covered_cells) {
  for_each_band(size.height, 128 * size.width, [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      kernels::BlockRow row{.noise = noise.luma[y * kBlock + 1],
                            .black = static_cast<float>(black_of(background.format())),
                            .shown = shown[y],
                            .known = known[y],
                            .shown_variance = shown_variance_[y],
                            .known_variance = known_variance_[y],
                            .covariance = covariance_[y],
                            .mean_noise = noise_[y]};
      for (int line = 0; line < kBlock; ++line) {
        row.frame[line] = view.grid.view().row(0, y * kBlock + line);
        row.background[line] = background.view().row(0, y * kBlock + line);
      }
      kernels::detect().block_moments(row, size.width);

      float* flags = covered[y];
      std::fill_n(flags, size.width, 0);
      const auto cover = [&](int left, int right) {
        std::fill(flags + std::min(left / kBlock, size.width), flags + std::min((right - 1) / kBlock + 1, size.width),
                  1);
      };
      for (const int line : {1, 3}) covered_cells.for_each_run(y * kBlock + line, true, cover);
    }
    judge(first * size.width, end * size.width);
    if (view.is_moved()) leave_out(view.unseen, first, end);
  });
}

void Blocks::leave_out(const BitMask& unseen, int first_row, int end_row) {
  for (int y = first_row; y < end_row; ++y) {
    for (const int line : {0, kBlock - 1}) {
      unseen.for_each_run(y * kBlock + line, true, [&](int left, int right) {
        for (int x = left / kBlock; x < std::min((right - 1) / kBlock + 1, size.width); ++x) {
          recognised(y, x) = quiet(y, x) = known_variance_(y, x) = 0;
          covered(y, x) = 1;
        }
      });
    }
  }
}

void Blocks::judge(int first, int end) {
  const float* means = shown[0];
  const float* known_means = known[0];
  float* ratios = ratio[0];
  for (int i = first; i < end; ++i)
    ratios[i] = (std::max(means[i], 0.0F) + kDark) / (std::max(known_means[i], 0.0F) + kDark);

  const float* variances = shown_variance_[0];
  const float* known_variances = known_variance_[0];
  const float* covariances = covariance_[0];
  float* misfits = misfit_[0];
  for (int i = first; i < end; ++i)
    misfits[i] = variances[i] + ratios[i] * (ratios[i] * known_variances[i] - 2 * covariances[i]);

  const float* noises = noise_[0];
  float* verdicts = recognised[0];
  for (int i = first; i < end; ++i) {
    const float relit = ratios[i] * ratios[i] * known_variances[i];
    const float textured = has_texture(known_variances[i], noises[i]) ? 1 : 0;
    const float same = correlates(covariances[i], variances[i] * known_variances[i], kSameCorrelation) ? textured : 0;
    verdicts[i] = misfits[i] < kRecognisedMisfit * relit ? same : 0;
  }
  verdicts = quiet[0];
  for (int i = first; i < end; ++i) {
    const float tolerance = 2 * noises[i] + kQuietLevels;
    verdicts[i] =
        misfits[i] < tolerance * tolerance + kQuietMisfit * ratios[i] * ratios[i] * known_variances[i] ? 1 : 0;
  }
}

bool Blocks::is_textured(int index) const { return has_texture(known_variance_[0][index], noise_[0][index]); }

bool Blocks::is_alike(int index) const {
  return correlates(covariance_[0][index], shown_variance_[0][index] * known_variance_[0][index], kAlikeCorrelation);
}

float Blocks::excess(int index) const {
  constexpr float kMeanOverDeviation = 0.8F;
  return kMeanOverDeviation * std::sqrt(std::max(misfit_[0][index], 0.0F)) - noise_[0][index];
}

std::array<float, 2> Blocks::colour(const Frame& grid, int index) const {
  const ConstFrameView cells = grid.view();
  const int y = index / size.width;
  const int x = index % size.width;
  const auto mean = [&](int component) {
    int sum = 0;
    for (int line = 0; line < kBlock; ++line) {
      const std::uint8_t* row = cells.row(component, y * kBlock + line) + x * kBlock;
      sum += row[0] + row[1] + row[2] + row[3];
    }
    return static_cast<float>(sum) / (kBlock * kBlock) - 128;
  };
  return {mean(1), mean(2)};
}

}  // namespace rpca
