#include "detect/light_meter.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "model/ablation.hpp"
#include "model/local_light.hpp"

namespace rpca {
namespace {

using kernels::kDark;

// Shares of the frame.
constexpr float kLeastFamiliar = 0.02F;
constexpr float kMostlyCovered = 0.5F;
// The range of the fixed-point numbers that draw a background.
constexpr double kLargestFactor = 3.9;
constexpr float kLeastGain = 0.1F;
// Many covered blocks that keep their texture are a lamp; one or two are an object's shadow.
constexpr float kCoveredWeight = 0.05F;
// How far a block may be from the brightness that its neighbours foretell, and how many times that if recognised.
constexpr float kExpectedLevels = 2;
constexpr float kExpectedShare = 0.02F;
constexpr float kTextureLeeway = 3.5F;
// Light may creep from block to block. What changes at once in only a few is an object or its shadow.
constexpr int kSuddenHalvings = 2;
// A covered block has this much less.
constexpr float kCoveredCaution = 0.5F;
// A block this bright has half its say in the gain.
constexpr float kDimLevels = 10;
// Levels by which the colour of a block is usually off.
constexpr float kUsualColourError = 2;

// Light is measured again after this many frames, or once the frame's misfit has changed by these levels.
constexpr int kMostKeptFrames = 3;
constexpr float kChangedMisfit = 0.1F;

// The sum of each component's mean distance. It is capped, so that objects which move about count little.
float misfit_of(const Frame& grid, const Frame& background) {
  constexpr std::uint8_t kCap = 8;
  constexpr int kRowStep = kernels::kBlock;
  const auto [width, height] = size_of(grid.format());
  int sum = 0;
  for (int c = 0; c < grid.format().pixel->plane_count(); ++c) {
    for (int y = 1; y < height; y += kRowStep)
      sum += kernels::detect().capped_distance(grid.view().row(c, y), background.view().row(c, y), kCap, width);
  }
  return static_cast<float>(sum) * kRowStep / static_cast<float>(width * height);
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

LightMeter::LightMeter(const VideoFormat& grid, bool local)
    : local_{local}, blocks_{size_of(grid)}, change_field_{kSuddenHalvings} {
  light_.background = Frame{grid};
  for (cv::Mat1f* plane : {&trusted_, &modelled_, &sums_, &weights_}) plane->create(blocks_.size);
}

void LightMeter::restart(const Model& model) {
  light_.lighting = {};
  usual_brightness_ = 0;
  frames_to_keep_ = 0;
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
  if (still_fits(view, model)) {
    --frames_to_keep_;
    light_.light_step = 0;
    light_.exposure = brightness_ / usual_brightness_;
    return light_;
  }
  if (blocks_.some.empty()) {
    light_.familiar = 1;
  } else {
    blocks_.compare(view, light_.background, noise, before.covered);
    fit(view, model, before);
  }
  draw_background(model, view.is_moved());
  if (view.is_moved()) projector_.draw_over(view.unseen, view.grid.view());
  light_.projector.prepare(model.full(), light_.lighting);
  // In measurements, a fraction of a level matters.
  frames_to_keep_ = local_ && !view.is_moved() && !blocks_.some.empty() ? kMostKeptFrames : 0;
  revision_ = model.revision();
  if (frames_to_keep_ > 0) misfit_ = misfit_of(view.grid, light_.background);
  return light_;
}

bool LightMeter::still_fits(const Registration& view, const Model& model) const {
  return frames_to_keep_ > 0 && !view.is_moved() && revision_ == model.revision() &&
         std::abs(misfit_of(view.grid, light_.background) - misfit_) < kChangedMisfit;
}

void LightMeter::fit(const Registration& view, const Model& model, const Detection& before) {
  light_.light_step = std::abs(trust_blocks() - 1);
  float textured = 0;
  float recognised = 0;
  float trusted = 0;
  for (const int i : blocks_.some) {
    textured += blocks_.is_textured(i) ? 1 : 0;
    recognised += blocks_.recognised[0][i];
    trusted += trusted_[0][i];
  }
  light_.lost_texture = (textured - recognised) / (textured + 1);
  light_.familiar = trusted / static_cast<float>(blocks_.some.size());
  // With nothing to measure, a fit to the last background would only pile up rounding errors.
  if (light_.familiar >= kLeastFamiliar || before.coverage <= kMostlyCovered) fit_coefficients(model);
  fit_gain(model);
  measure_exposure(model);
  light_.extra_noise = high_among_alike([&](std::size_t n) { return blocks_.excess(blocks_.some[n]); });
  if (model.grid().layout().plane_count() == 1) return;
  fit_colour(view.grid, model);
  measure_colour_misfit();
}

void LightMeter::measure_colour_misfit() {
  const Lighting& lighting = light_.lighting;
  light_.extra_colour = high_among_alike([&](std::size_t n) {
    const auto off = [&](int c) {
      return std::abs(colours_[n].shown[c] - lighting.tint[c] - lighting.saturation * colours_[n].modelled[c]);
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
  for (std::size_t n = 0; n < blocks_.some.size(); ++n) {
    const int i = blocks_.some[n];
    if (!blocks_.is_textured(i)) continue;
    const bool alike = blocks_.recognised[0][i] > 0 || (blocks_.covered[0][i] == 0 && blocks_.is_alike(i));
    values_.push_back(alike ? measure(n) : 0);
  }
  // Mostly few are above 0, and counting them is quicker than selecting.
  const auto raised = static_cast<std::size_t>(std::ranges::count_if(values_, [](float value) { return value > 0; }));
  return values_.size() < kFew || 6 * raised < values_.size() ? 0 : std::max(quantile_of(values_, 0.8), 0.0F);
}

// Returns the ratio of this frame's light to the last one's.
float LightMeter::trust_blocks() {
  const int count = blocks_.size.area();
  const float* shown = blocks_.shown[0];
  const float* known = blocks_.known[0];
  const float* ratio = blocks_.ratio[0];
  const float* recognised = blocks_.recognised[0];
  const float* quiet = blocks_.quiet[0];
  const float* covered = blocks_.covered[0];

  constexpr std::size_t kBlocksPerWitness = 12;
  const auto are_enough = [&] { return values_.size() * kBlocksPerWitness > blocks_.some.size(); };
  values_.clear();
  // Flat blocks are heard only if textured ones are too few: a black coat is as flat as a wall in the dark.
  for (const bool flat : {false, true}) {
    if (are_enough()) break;
    for (const int i : blocks_.some) {
      if (flat ? recognised[i] == 0 && quiet[i] > covered[i] : recognised[i] > 0) values_.push_back(ratio[i]);
    }
  }
  const float overall = are_enough() ? median_of(values_) : 1;

  float* weights = weights_[0];
  for (int i = 0; i < count; ++i) weights[i] = recognised[i] * (1 - (1 - kCoveredWeight) * covered[i]);
  std::transform(weights, weights + count, ratio, sums_[0], std::multiplies{});
  change_field_.fit(sums_, weights_, overall, expected_);

  float* expected = expected_[0];
  for (int i = 0; i < count; ++i) expected[i] = expected[i] * (known[i] + kDark) - kDark;
  float* trusted = trusted_[0];
  for (int i = 0; i < count; ++i) {
    const float tolerance = kExpectedLevels + kExpectedShare * expected[i] + std::abs(expected[i] - known[i]) / 2;
    // A flat block could as well be a flat object, so it has to be just as bright as its neighbours foretell.
    const float leeway = std::max(kTextureLeeway * recognised[i], quiet[i]) * (1 - kCoveredCaution * covered[i]);
    trusted[i] = std::abs(shown[i] - expected[i]) < leeway * tolerance ? 1 : 0;
  }
  return overall;
}

void LightMeter::fit_coefficients(const Model& model) {
  Coefficients& fit = light_.lighting.coefficients;
  constexpr double kPull = 0.01;
  constexpr float kOpenWeight = 0.3F;
  constexpr float kHiddenWeight = 0.02F;
  constexpr float kHalfWeightLevels = 6;
  for (int round = 0; round < 2; ++round) {
    // Hidden blocks are taken to be as expected, and the pull towards (1, 0, 0) settles a black scene.
    Eigen::Matrix3d normal = Eigen::Matrix3d::Identity() * static_cast<double>(blocks_.some.size()) * kPull;
    Eigen::Vector3d right{normal(0, 0), 0, 0};
    for (const int i : blocks_.some) {
      const bool trusted = trusted_[0][i] > 0;
      // A block that changed its look without being an object may show a light that the basis knows.
      const bool open = !trusted && blocks_.covered[0][i] == 0;
      const float target = trusted || open ? blocks_.shown[0][i] : expected_[0][i];
      float weight = trusted ? 1 : open ? kOpenWeight : kHiddenWeight;
      const float off = round == 0 && !open ? 0 : (target - low_rank_mean(model, fit, 0, i)) / kHalfWeightLevels;
      weight /= 1 + off * off;
      for (int k = 0; k < model.rank(); ++k) {
        const float weighted = weight * model.block_means(k, 0)[0][i];
        right[k] += weighted * target;
        for (int l = 0; l < model.rank(); ++l) normal(k, l) += weighted * model.block_means(l, 0)[0][i];
      }
    }
    const Eigen::Vector3d solution = normal.llt().solve(right);
    for (int k = 0; k < kMaxRank; ++k)
      fit[k] = static_cast<float>(std::clamp(solution[k], -kLargestFactor, kLargestFactor));
  }
}

void LightMeter::fit_gain(const Model& model) {
  const int count = blocks_.size.area();
  float* modelled = modelled_[0];
  std::fill_n(modelled, count, 0);
  for (int k = 0; k < model.rank(); ++k) {
    const float* means = model.block_means(k, 0)[0];
    const float coefficient = light_.lighting.coefficients[k];
    for (int i = 0; i < count; ++i) modelled[i] += coefficient * means[i];
  }
  const float* shown = blocks_.shown[0];
  const float* trusted = trusted_[0];
  float* sums = sums_[0];
  float* weights = weights_[0];
  for (int i = 0; i < count; ++i) {
    modelled[i] = std::max(modelled[i], 0.0F);
    weights[i] = trusted[i] * modelled[i] / (modelled[i] + kDimLevels);
  }
  for (int i = 0; i < count; ++i) {
    const float gain = (shown[i] + 0.5F) / (modelled[i] + 0.5F);
    sums[i] = weights[i] * std::min<float>(std::max(gain, kLeastGain), kLargestFactor);
  }
  if (local_) {
    gain_field_.fit(sums_, weights_, 1, light_.lighting.gain);
  } else {
    light_.lighting.gain.create(blocks_.size);
    light_.lighting.gain = common_gain(sums_, weights_);
  }
  if (!uses("gain")) light_.lighting.gain = 1;
}

void LightMeter::measure_exposure(const Model& model) {
  float unevenness = 0;
  float brightest = 0;
  brightness_ = 0;
  for (const int i : blocks_.some) {
    const float gain = light_.lighting.gain[0][i];
    unevenness += (gain - 1) * (gain - 1);
    brightness_ += gain * modelled_[0][i] + kDark;
    brightest += std::max(model.block_means(0, 0)[0][i], 0.0F) + kDark;
  }
  light_.unexplained_light = std::sqrt(unevenness / static_cast<float>(blocks_.some.size()));
  if (usual_brightness_ == 0) usual_brightness_ = brightest;
  light_.exposure = brightness_ / usual_brightness_;
}

// Matches the mean and the spread of the blocks' colours. The spread falls to 0 when a camera turns to infrared; a
// regression slope would do so after any cut as well.
void LightMeter::fit_colour(const Frame& grid, const Model& model) {
  Lighting& lighting = light_.lighting;
  constexpr float kLeastShare = 0.1F;
  float total = 0;
  std::array<float, 2> modelled{};
  std::array<float, 2> shown{};
  float modelled_spread = 0;
  float shown_spread = 0;
  colours_.clear();
  for (const int i : blocks_.some) {
    Colours& block = colours_.emplace_back();
    block.shown = blocks_.colour(grid, i);
    const float trusted = trusted_[0][i];
    for (int c = 0; c < 2; ++c) {
      block.modelled[c] = lighting.gain[0][i] * low_rank_mean(model, lighting.coefficients, c + 1, i);
      modelled[c] += trusted * block.modelled[c];
      shown[c] += trusted * block.shown[c];
      modelled_spread += trusted * block.modelled[c] * block.modelled[c];
      shown_spread += trusted * block.shown[c] * block.shown[c];
    }
    total += trusted;
  }
  if (total < kLeastShare * static_cast<float>(blocks_.some.size())) return;
  for (int c = 0; c < 2; ++c) {
    modelled_spread -= modelled[c] * modelled[c] / total;
    shown_spread -= shown[c] * shown[c] / total;
  }
  const float prior = 0.2F * total;
  lighting.saturation = std::sqrt(std::clamp((shown_spread + prior) / (modelled_spread + prior), 0.0F, 4.0F));
  for (int c = 0; c < 2; ++c) lighting.tint[c] = (shown[c] - lighting.saturation * modelled[c]) / total;
}

}  // namespace rpca
