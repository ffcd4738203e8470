#include "detect/light_meter.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "image/smooth_field.hpp"
#include "linalg/quantile.hpp"
#include "model/ablation.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

// Levels added to both sides of a ratio of brightness, which would be wild in the dark.
constexpr float kDark = 4;

// A block has texture above this variance, in squared levels, and its noise.
constexpr float kLeastVariance = 16;
// Squared correlations between a block and its background.
constexpr float kAlikeCorrelation = 0.3F;
constexpr float kSameCorrelation = 0.75F;
// The shares of a block's variance that may be left unexplained if it is recognised, and if it is quiet.
constexpr float kRecognisedMisfit = 0.4F;
constexpr float kQuietMisfit = 0.1F;
// Shares of the frame.
constexpr float kLeastFamiliar = 0.02F;
constexpr float kMostlyCovered = 0.5F;
// The range of the fixed-point numbers that draw a background.
constexpr double kLargestFactor = 3.9;
constexpr float kLeastGain = 0.1F;
// Levels by which the colour of a block is usually off.
constexpr float kUsualColourError = 2;

float block_sum(const float* columns, int side) {
  std::array<float, 4> lanes{};
  for (int x = 0; x < side; x += 4) {
    for (int lane = 0; lane < 4; ++lane) lanes[lane] += columns[x + lane];
  }
  return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

float low_rank_mean(const Model& model, const Coefficients& coefficients, int component, int block) {
  float sum = 0;
  for (int k = 0; k < model.rank(); ++k) sum += coefficients[k] * model.block_means(k, component)[0][block];
  return sum;
}

bool gives_same_colour(const Lighting& a, const Lighting& b) {
  constexpr float kSmall = 0.03F;
  if (a.gain.empty() || b.gain.empty()) return false;
  float change = std::abs(a.saturation - b.saturation) + static_cast<float>(cv::norm(a.gain, b.gain, cv::NORM_INF)) / 2;
  for (int k = 0; k < kMaxRank; ++k) change += std::abs(a.coefficients[k] - b.coefficients[k]);
  return change < kSmall && cvRound(a.tint[0]) == cvRound(b.tint[0]) && cvRound(a.tint[1]) == cvRound(b.tint[1]);
}

}  // namespace

LightMeter::LightMeter(const VideoFormat& grid) { light_.background = Frame{grid}; }

void LightMeter::restart(const Model& model) {
  light_.lighting = {};
  usual_brightness_ = 0;
  draw_background(model, false);
}

void LightMeter::get_used_to(const Observation& seen) {
  constexpr float kMostChange = 0.03F;
  if (!seen.in_doubt()) usual_brightness_ *= std::clamp(light_.exposure, 1 - kMostChange, 1 + kMostChange);
}

// Colour lies near grey, so small changes of light leave it as it was, and two planes of three need no drawing.
void LightMeter::draw_background(const Model& model, bool shifted) {
  const Lighting& lighting = light_.lighting;
  const bool same_colour =
      !shifted && colour_revision_ == model.revision() && gives_same_colour(lighting, colour_light_);
  projector_.prepare(model.grid(), lighting, same_colour ? 1 : kMaxPlanes);
  projector_.draw(light_.background.view());
  if (same_colour) return;
  colour_revision_ = model.revision();
  colour_light_ = lighting;
  colour_light_.gain = lighting.gain.clone();
}

const Light& LightMeter::measure(Registration& view, const Model& model, const Noise& noise, const Detection& before) {
  compare_blocks(model.grid().layout(), noise, view, before.covered);
  const auto count = [&](auto field) { return static_cast<float>(std::ranges::count_if(blocks_, field)); };
  const float textured = count(&Block::textured);
  light_.lost_texture = (textured - count(&Block::recognised)) / (textured + 1);
  light_.light_step = std::abs(trust_blocks() - 1);
  light_.familiar = count(&Block::trusted) / static_cast<float>(blocks_.size());
  // With nothing to measure, a fit to the last background would only pile up rounding errors.
  if (light_.familiar >= kLeastFamiliar || before.coverage <= kMostlyCovered) fit_coefficients(model);
  fit_gain(model);
  light_.extra_noise = high_among_alike([](const Block& block, int /*index*/) { return block.excess; });
  if (model.grid().layout().plane_count() > 1) {
    fit_colour(model);
    measure_colour_misfit(model);
  }
  draw_background(model, static_cast<bool>(view.shift));
  if (view.shift) projector_.draw_over(view.unseen, view.grid.view());
  return light_;
}

void LightMeter::measure_colour_misfit(const Model& model) {
  light_.extra_colour = high_among_alike([&](const Block& block, int index) {
    const auto off = [&](int c) {
      const float modelled =
          light_.lighting.gain[0][index] * low_rank_mean(model, light_.lighting.coefficients, c + 1, index);
      return std::abs(block.frame[c + 1] - light_.lighting.tint[c] - light_.lighting.saturation * modelled);
    };
    return off(0) + off(1) - kUsualColourError;
  });
  // When colour goes or comes back, the camera has changed filters, and every surface has a brightness of its own.
  // Unless the brightness is just as it was: then the camera has only stopped sending colour.
  constexpr float kInfraredNoise = 14;
  const float colour_lost = std::max(1 - 1.5F * light_.lighting.saturation, 0.0F);
  const float refiltered =
      std::max(kInfraredNoise * colour_lost, std::min(2 * (light_.extra_colour - 2), kInfraredNoise));
  const float relit = std::clamp(light_.extra_noise + 50 * light_.unexplained_light - 0.5F, 0.0F, 1.0F);
  light_.extra_noise = std::max(light_.extra_noise, relit * refiltered);
}

// Blocks that do not resemble the background count as 0, or a large object would raise its own tolerance.
template <class Measure>
float LightMeter::high_among_alike(const Measure& measure) {
  constexpr std::size_t kFew = 8;
  values_.clear();
  for (int i = 0; const Block& block : blocks_) {
    if (block.textured) values_.push_back(block.recognised || (block.alike && !block.covered) ? measure(block, i) : 0);
    ++i;
  }
  // Mostly few are above 0, and counting them is quicker than selecting.
  const auto raised = static_cast<std::size_t>(std::ranges::count_if(values_, [](float value) { return value > 0; }));
  return values_.size() < kFew || 6 * raised < values_.size() ? 0 : std::max(quantile_of(values_, 0.8), 0.0F);
}

void LightMeter::compare_blocks(const Layout& grid, const Noise& noise, const Registration& view,
                                const BitMask& covered) {
  const cv::Size cells = size_of(grid.format());
  const int side = grid.block();
  size_ = squares_of(cells, side);
  blocks_.resize(size_.area());
  const bool grey = grid.plane_count() == 1;
  const auto black = static_cast<float>(grid.centre()[0]);
  const ConstFrameView frame = view.grid.view();
  for_each_band(size_.height, cells.width * side * 16, [&](int first, int end) {
    cv::Mat1f columns(kernels::kBlockSums, size_.width * side, 0.0F);
    std::array<float*, kernels::kBlockSums> sums{};
    for (int sum = 0; sum < columns.rows; ++sum) sums[sum] = columns[sum];
    for (int y = first; y < end; ++y) {
      const cv::Rect band = square_at(0, y, side, cells);
      const int rows = (band.height + kLightRowStep - 1) / kLightRowStep;
      kernels::mask().column_sums(
          {.frame = {frame.row(0, band.y), frame.row(grey ? 0 : 1, band.y), frame.row(grey ? 0 : 2, band.y)},
           .background = light_.background.view().row(0, band.y),
           .stride = static_cast<std::size_t>(kLightRowStep * frame.strides[0]),
           .noise = noise.luma[band.y],
           .noise_stride = kLightRowStep * noise.luma.step1(),
           .rows = static_cast<std::size_t>(rows)},
          cells.width, sums);
      for (int x = 0; x < size_.width; ++x) {
        const cv::Rect area = square_at(x, y, side, cells);
        const float share = 1 / static_cast<float>(rows * area.width);
        Means means{};
        for (int sum = 0; sum < columns.rows; ++sum) means[sum] = block_sum(sums[sum] + area.x, side) * share;
        const auto is_covered = [&](int row) {
          return covered.count(row, area.x, area.br().x) > 0 ||
                 (view.shift && view.unseen.count(row, area.x, area.br().x) > 0);
        };
        Block& block = blocks_[y * size_.width + x];
        block = judge(means, black);
        block.covered = is_covered(area.y + area.height / 4) || is_covered(area.y + area.height * 3 / 4);
      }
    }
  });
}

LightMeter::Block LightMeter::judge(const Means& means, float black) {
  using namespace kernels;
  const float shown = means[kSumYY] - means[kSumY] * means[kSumY];
  const float known = means[kSumBB] - means[kSumB] * means[kSumB];
  const float shared = means[kSumYB] - means[kSumY] * means[kSumB];
  const float noise = means[kSumNoise] / kNoiseScale;
  Block block{.frame = {means[kSumY] - black, means[kSumU] - 128, means[kSumV] - 128},
              .background = means[kSumB] - black};
  block.ratio = (std::max(block.frame[0], 0.0F) + kDark) / (std::max(block.background, 0.0F) + kDark);
  const float relit = block.ratio * block.ratio * known;
  const float misfit = std::max(shown - 2 * block.ratio * shared + relit, 0.0F);
  constexpr float kMeanOverDeviation = 0.8F;
  block.excess = kMeanOverDeviation * std::sqrt(misfit) - noise;
  block.textured = known > kLeastVariance + 2 * noise * noise;
  block.alike = block.textured && shared > 0 && shared * shared > kAlikeCorrelation * shown * known;
  block.recognised =
      block.alike && shared * shared > kSameCorrelation * shown * known && misfit < kRecognisedMisfit * relit;
  const float tolerance = 2 * noise + 1.5F;
  block.quiet = misfit < tolerance * tolerance + kQuietMisfit * relit;
  return block;
}

// Returns the ratio of this frame's light to the last one's.
float LightMeter::trust_blocks() {
  // Many covered blocks that keep their texture are a lamp; one or two are an object's shadow.
  constexpr float kCoveredWeight = 0.05F;
  values_.clear();
  field_.create(size_);
  for (int i = 0; const Block& block : blocks_) {
    if (block.recognised || (block.quiet && !block.covered)) values_.push_back(block.ratio);
    field_[0][i++] = cv::Vec2f{block.ratio, 1} * (!block.recognised ? 0 : block.covered ? kCoveredWeight : 1.0F);
  }
  const float overall = values_.size() * 12 > blocks_.size() ? median_of(values_) : 1;
  smooth_field(field_, {.near = 0.3F, .far = 0.05F, .value = overall}, expected_);
  for (int i = 0; Block & block : blocks_) {
    float& expected = expected_[0][i++];
    expected = expected * (block.background + kDark) - kDark;
    const float tolerance = 2 + 0.02F * expected + 0.5F * std::abs(expected - block.background);
    const float off = std::abs(block.frame[0] - expected);
    // A flat block could as well be a flat object, so it has to be just as bright as its neighbours foretell.
    const float leeway = block.recognised ? 4 : block.covered ? 0.5F : 1;
    block.trusted = (block.recognised || block.quiet) && off < leeway * tolerance;
  }
  return overall;
}

void LightMeter::fit_coefficients(const Model& model) {
  Coefficients& fit = light_.lighting.coefficients;
  for (int round = 0; round < 2; ++round) {
    // Hidden blocks are taken to be as expected, and the pull towards (1, 0, 0) settles a black scene.
    Eigen::Matrix3d normal = Eigen::Matrix3d::Identity() * static_cast<double>(blocks_.size()) * 0.01;
    Eigen::Vector3d right{normal(0, 0), 0, 0};
    for (int i = 0; const Block& block : blocks_) {
      const float target = block.trusted ? block.frame[0] : expected_[0][i];
      float weight = block.trusted ? 1 : 0.02F;
      const float off = round == 0 ? 0 : (target - low_rank_mean(model, fit, 0, i)) / 6;
      weight /= 1 + off * off;
      for (int k = 0; k < model.rank(); ++k) {
        const float weighted = weight * model.block_means(k, 0)[0][i];
        right[k] += weighted * target;
        for (int l = 0; l < model.rank(); ++l) normal(k, l) += weighted * model.block_means(l, 0)[0][i];
      }
      ++i;
    }
    const Eigen::Vector3d solution = normal.llt().solve(right);
    for (int k = 0; k < kMaxRank; ++k)
      fit[k] = static_cast<float>(std::clamp(solution[k], -kLargestFactor, kLargestFactor));
  }
}

void LightMeter::fit_gain(const Model& model) {
  values_.clear();
  for (int i = 0; const Block& block : blocks_) {
    const float modelled =
        values_.emplace_back(std::max(low_rank_mean(model, light_.lighting.coefficients, 0, i), 0.0F));
    const float gain = std::clamp<float>((block.frame[0] + 0.5F) / (modelled + 0.5F), kLeastGain, kLargestFactor);
    field_[0][i++] = cv::Vec2f{gain, 1} * (block.trusted ? modelled / (modelled + 10) : 0);
  }
  smooth_field(field_, {.near = 0.1F, .far = 0.03F, .value = 1}, light_.lighting.gain);
  if (!uses("gain")) light_.lighting.gain = 1;
  float unevenness = 0;
  float shown = 0;
  float brightest = 0;
  for (int i = 0; i < size_.area(); ++i) {
    const float gain = light_.lighting.gain[0][i];
    unevenness += (gain - 1) * (gain - 1);
    shown += gain * values_[i] + kDark;
    brightest += std::max(model.block_means(0, 0)[0][i], 0.0F) + kDark;
  }
  light_.unexplained_light = std::sqrt(unevenness / static_cast<float>(size_.area()));
  if (usual_brightness_ == 0) usual_brightness_ = brightest;
  light_.exposure = shown / usual_brightness_;
}

// Matches the mean and the spread of the blocks' colours. The spread falls to 0 when a camera turns to infrared; a
// regression slope would do so after any cut as well.
void LightMeter::fit_colour(const Model& model) {
  Lighting& lighting = light_.lighting;
  float total = 0;
  std::array<float, 2> modelled{};
  std::array<float, 2> shown{};
  float modelled_spread = 0;
  float shown_spread = 0;
  for (int i = 0; const Block& block : blocks_) {
    for (int c = 0; c < 2 && block.trusted; ++c) {
      const float colour = lighting.gain[0][i] * low_rank_mean(model, lighting.coefficients, c + 1, i);
      modelled[c] += colour;
      shown[c] += block.frame[c + 1];
      modelled_spread += colour * colour;
      shown_spread += block.frame[c + 1] * block.frame[c + 1];
    }
    total += block.trusted ? 1 : 0;
    ++i;
  }
  if (total * 10 < static_cast<float>(blocks_.size())) return;
  for (int c = 0; c < 2; ++c) {
    modelled_spread -= modelled[c] * modelled[c] / total;
    shown_spread -= shown[c] * shown[c] / total;
  }
  const float prior = 0.2F * total;
  lighting.saturation = std::sqrt(std::clamp((shown_spread + prior) / (modelled_spread + prior), 0.0F, 4.0F));
  for (int c = 0; c < 2; ++c) lighting.tint[c] = (shown[c] - lighting.saturation * modelled[c]) / total;
}

}  // namespace rpca
