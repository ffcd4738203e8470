#include "stream/light_meter.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

// Levels added to both sides of a ratio of brightness, which would be wild in the dark.
constexpr float kDark = 4;

// The weighted local mean of `values`; where weights are scarce it draws on a wider area, and at last on `fallback`.
void smooth_fill(const cv::Mat1f& values, const cv::Mat1f& weights, float fallback, float near_prior, float far_prior, cv::Mat1f& out) {
  cv::Mat1f product = values.mul(weights), a, b, c, d;
  const int far = TUNE(l_far, 9);
  cv::blur(product, a, {far, far});
  cv::blur(weights, b, {far, far});
  cv::GaussianBlur(product, c, {3, 3}, 0);
  cv::GaussianBlur(weights, d, {3, 3}, 0);
  out.create(values.size());
  for (int i = 0; i < (int)out.total(); ++i) {
    const float wide = (a(i) + far_prior * fallback) / (b(i) + far_prior);
    out(i) = (c(i) + near_prior * wide) / (d(i) + near_prior);
  }
}

float low_rank_mean(const Model& model, const Coefficients& coefficients, int component, int block) {
  float sum = 0;
  for (int k = 0; k < model.rank(); ++k) sum += coefficients[k] * model.block_means(k, component)[0][block];
  return sum;
}

}  // namespace

float LightMeter::Block::ratio() const { return (std::max(frame[0], 0.0F) + kDark) / (std::max(background, 0.0F) + kDark); }

void LightMeter::measure(const Model& model, const Noise& noise, Observation& seen) {
  compare_blocks(model.grid().layout(), noise, seen);
  const auto textured = static_cast<float>(std::ranges::count(blocks_, true, &Block::textured));
  const auto lost = static_cast<float>(std::ranges::count_if(blocks_, [](const Block& b) { return b.textured && !b.recognised; }));
  seen.lost_texture = lost / (textured + 4);
  seen.light_step = std::abs(trust_blocks() - 1);
  ratios_.clear();
  for (const Block& b : blocks_) if (b.recognised) ratios_.push_back(b.excess);
  seen.excess = 0;
  if (ratios_.size() > 8) { std::ranges::nth_element(ratios_, ratios_.begin() + ratios_.size() / 2); seen.excess = std::max(0.0F, ratios_[ratios_.size() / 2]); }
  fit_coefficients(model, seen.lighting);
  seen.unexplained_light = fit_gain(model, seen.lighting);
  float shown = 0, usual = 0;
  for (int i = 0; i < (int)blocks_.size(); ++i) { shown += seen.lighting.gain(i) * low_rank_mean(model, seen.lighting.coefficients, 0, i) + kDark; usual += model.block_means(0, 0)(i) + kDark; }
  seen.exposure = shown / usual;
  if (model.grid().layout().plane_count() > 1) fit_colour(model, seen.lighting);
}

void LightMeter::compare_blocks(const Layout& grid, const Noise& noise, const Observation& seen) {
  const cv::Size cells = size_of(grid.format());
  size_ = blocks_of(cells);
  blocks_.resize(size_.area());
  const cv::Mat1b frame = plane_of(seen.grid), back = plane_of(seen.background);
  const cv::Mat1b u = plane_of(seen.grid, grid.plane_count() > 1 ? 1 : 0), v = plane_of(seen.grid, grid.plane_count() > 1 ? 2 : 0);
  const float black = grid.centre()[0];
  std::vector<int> s[8];
  std::vector<float> sn;
  for (int by = 0; by < size_.height; ++by) {
    for (auto& a : s) a.assign(cells.width, 0);
    sn.assign(cells.width, 0);
    for (int y = by * kBlock; y < std::min(cells.height, by * kBlock + kBlock); ++y) {
      const uint8_t *X = frame[y], *B = back[y], *U = u[y], *V = v[y], *M = seen.covered[y];
      const float* N = noise.luma[y];
      int *s0 = s[0].data(), *s1 = s[1].data(), *s2 = s[2].data(), *s3 = s[3].data(), *s4 = s[4].data(), *s5 = s[5].data(), *s6 = s[6].data(), *s7 = s[7].data();
      float* n = sn.data();
      const int w = cells.width;
#pragma GCC ivdep
      for (int x = 0; x < w; ++x) {
        s0[x] += X[x]; s1[x] += B[x]; s2[x] += X[x] * X[x]; s3[x] += B[x] * B[x]; s4[x] += X[x] * B[x];
        s5[x] += U[x]; s6[x] += V[x]; s7[x] += M[x]; n[x] += N[x];
      }
    }
    for (int bx = 0; bx < size_.width; ++bx) {
      const cv::Rect r = cells_of_block(bx, by, cells);
      float m[8]{}, n = 0;
      for (int x = r.x; x < r.br().x; ++x) { for (int k = 0; k < 8; ++k) m[k] += s[k][x]; n += sn[x]; }
      const float inv = 1.0F / r.area();
      for (float& a : m) a *= inv;
      n *= inv;
      const float vx = m[2] - m[0] * m[0], vb = m[3] - m[1] * m[1], cov = m[4] - m[0] * m[1];
      Block& b = blocks_[by * size_.width + bx];
      b.frame = {m[0] - black, m[5] - 128, m[6] - 128};
      b.background = m[1] - black;
      b.covered = m[7] > 25;
      const float ratio = b.ratio();
      const float misfit = vx - 2 * ratio * cov + ratio * ratio * vb;
      b.textured = vb > TUNE(l_tex, 16) + 2 * n * n;
      b.recognised = b.textured && cov > 0 && cov * cov > TUNE(l_cor, 0.75) * vx * vb && misfit < TUNE(l_mis, 0.4) * ratio * ratio * vb;
      b.excess = std::sqrt(std::max(misfit, 0.0F)) * 0.8F - n;
      const float tol = TUNE(l_qk, 2) * n + TUNE(l_q0, 1.5);
      b.quiet = misfit < tol * tol + 0.1F * ratio * ratio * vb;
    }
  }
}

float LightMeter::trust_blocks() {
  ratios_.clear();
  weights_.create(size_);
  values_.create(size_);
  for (int i = 0; const Block& block : blocks_) {
    if (block.recognised || (block.quiet && !block.covered)) ratios_.push_back(block.ratio());
    weights_[0][i] = block.recognised ? 1 : 0;
    values_[0][i++] = block.ratio();
  }
  float overall = 1;
  if (ratios_.size() * 12 > blocks_.size()) {
    std::ranges::nth_element(ratios_, ratios_.begin() + std::ssize(ratios_) / 2);
    overall = ratios_[ratios_.size() / 2];
  }
  smooth_fill(values_, weights_, overall, TUNE(l_np0, 0.3), TUNE(l_fp0, 0.05), expected_);
  for (int i = 0; Block& block : blocks_) {
    float& expected = expected_[0][i++];
    expected = expected * (block.background + kDark) - kDark;
    const float tolerance = TUNE(l_t0, 2) + TUNE(l_t1, 0.02) * expected + TUNE(l_t2, 0.5) * std::abs(expected - block.background);
    const float off = std::abs(block.frame[0] - expected);
    block.trust = block.recognised ? (off < TUNE(l_rk, 4) * tolerance) : block.quiet && off < tolerance * (block.covered ? TUNE(l_ck, 0.5) : 1);
  }
  return overall;
}

void LightMeter::fit_coefficients(const Model& model, Lighting& lighting) const {
  Coefficients& fit = lighting.coefficients;
  for (int round = 0; round < 2; ++round) {
    // Hidden blocks are taken to be as expected, and the pull towards (1, 0, 0) settles a black scene.
    cv::Matx33d normal = cv::Matx33d::eye() * static_cast<double>(blocks_.size()) * 0.01;
    cv::Vec3d right{normal(0, 0), 0, 0};
    for (int i = 0; const Block& block : blocks_) {
      const float target = block.trust > 0 ? block.frame[0] : expected_[0][i];
      float weight = std::max(block.trust, 0.02F);
      if (round > 0) weight /= 1 + std::pow((target - low_rank_mean(model, fit, 0, i)) / 6, 2.0F);
      for (int k = 0; k < model.rank(); ++k) {
        const float weighted = weight * model.block_means(k, 0)[0][i];
        right[k] += weighted * target;
        for (int l = 0; l < model.rank(); ++l) normal(k, l) += weighted * model.block_means(l, 0)[0][i];
      }
      ++i;
    }
    const cv::Vec3d solution = normal.solve(right, cv::DECOMP_LU);
    for (int k = 0; k < kMaxRank; ++k) fit[k] = static_cast<float>(std::clamp(solution[k], -3.9, 3.9));
  }
}

float LightMeter::fit_gain(const Model& model, Lighting& lighting) {
  for (int i = 0; const Block& block : blocks_) {
    const float modelled = std::max(low_rank_mean(model, lighting.coefficients, 0, i), 0.0F);
    weights_[0][i] = block.trust * modelled / (modelled + 10);
    values_[0][i++] = std::clamp((block.frame[0] + 0.5F) / (modelled + 0.5F), 0.1F, 3.9F);
  }
  smooth_fill(values_, weights_, 1, TUNE(l_np, 0.1), TUNE(l_fp, 0.03), lighting.gain);
  if (TUNE(no_gain, 0)) lighting.gain = 1;
  float sum = 0;
  for (const float gain : lighting.gain) sum += (gain - 1) * (gain - 1);
  return std::sqrt(sum / static_cast<float>(blocks_.size()));
}

// A line through the blocks' colours against the model's: its slope falls to 0 when a camera turns to infrared.
void LightMeter::fit_colour(const Model& model, Lighting& lighting) const {
  float total = 0;
  std::array<float, 2> modelled{};
  std::array<float, 2> shown{};
  float square = 0;
  float product = 0;
  for (int i = 0; const Block& block : blocks_) {
    for (int c = 0; c < 2 && block.trust > 0; ++c) {
      const float colour = lighting.gain[0][i] * low_rank_mean(model, lighting.coefficients, c + 1, i);
      modelled[c] += colour;
      shown[c] += block.frame[c + 1];
      square += colour * colour;
      product += colour * block.frame[c + 1];
    }
    total += block.trust;
    ++i;
  }
  if (total * 10 < static_cast<float>(blocks_.size())) return;
  for (int c = 0; c < 2; ++c) {
    square -= modelled[c] * modelled[c] / total;
    product -= modelled[c] * shown[c] / total;
  }
  const float prior = 0.5F * total;
  lighting.saturation = std::clamp((product + prior) / (square + prior), 0.0F, 2.0F);
  for (int c = 0; c < 2; ++c) lighting.tint[c] = (shown[c] - lighting.saturation * modelled[c]) / total;
}

}  // namespace rpca
