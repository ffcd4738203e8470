#include "kernels/detect.hpp"

#include "core/kernels/targets.hpp"

namespace rpca::test {
namespace {

// Rows with the room around them that the kernels may touch.
template <class T>
class Rows {
 public:
  Rows(std::vector<T> values, int count) : values_{std::move(values)}, stride_{stride_for(count)} {}

  static int stride_for(int count) { return 2 * count + 192; }
  T* operator[](int row) { return &values_[row * stride_ + 1]; }
  const T* operator[](int row) const { return &values_[row * stride_ + 1]; }
  [[nodiscard]] std::array<const T*, 3> three() const { return {(*this)[0], (*this)[1], (*this)[2]}; }

 private:
  std::vector<T> values_;
  int stride_;
};
using ByteRows = Rows<std::uint8_t>;

class DetectKernel : public OnEveryTarget {
 protected:
  template <class T = std::uint8_t>
  Rows<T> random_rows(int rows, int count, int least, int greatest) {
    return {random_row<T>(rows * Rows<T>::stride_for(count), least, greatest), count};
  }

  // Stretches of noise, of shadow and of change, so that both the quick and the full path run.
  ByteRows changed_from(ByteRows frame, int rows, int count) {
    const Rows<int> noise = random_rows<int>(rows, count, -20, 20);
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < count; ++i) {
        const int some = noise[row][i];
        frame[row][i] += std::array{some / 4, some / 20, some, -5 - some / 4}[i / 70 % 4];
      }
    }
    return frame;
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, DetectKernel, kEveryTarget, target_name);

double plain_allowed(const kernels::Tolerance& tolerance, double signal, double noise) {
  return tolerance.base + tolerance.slope * signal + tolerance.noise_share * noise / kernels::kNoiseScale;
}

int plain_colour_gap(const kernels::Components& a, const kernels::Components& b, int i) {
  return std::abs(a[1][i] - b[1][i]) + std::abs(a[2][i] - b[2][i]);
}

kernels::ComparedRow compared(const ByteRows& frame, const ByteRows& background, const Rows<std::int16_t>& noise) {
  return {frame.three(), background.three(), noise[0], noise[1], 16, {3.31F, 0.061F, 2.3F}, {5.13F, 0, 2.3F}};
}

TEST_P(DetectKernel, StandsOut) {
  for (const int count : kLengths) {
    const ByteRows background = random_rows(3, count, 40, 200);
    const ByteRows frame = changed_from(background, 3, count);
    const auto noise = random_rows<std::int16_t>(2, count, 128, 512);
    const kernels::ComparedRow row = compared(frame, background, noise);
    std::vector<std::uint8_t> out(count);
    kernels::detect().stands_out(row, count, out.data());
    for (int i = 0; i < count; ++i) {
      const double known = background[0][i] - row.black;
      const double beyond =
          std::max(std::abs(frame[0][i] - background[0][i]) - plain_allowed(row.luma, known, noise[0][i]),
                   plain_colour_gap(row.frame, row.background, i) - plain_allowed(row.colour, known, noise[1][i]));
      if (beyond > -0.75 && beyond <= 0.25) continue;
      ASSERT_EQ(out[i], beyond > 0 ? 255 : 0) << i;
    }
  }
}

// Change, unshaded, new edge and distance.
std::array<double, 4> plain_evidence(const kernels::EvidenceRow& row, int i) {
  const kernels::ComparedRow& both = row.compared;
  const double shown = std::max(both.frame[0][i] - both.black, 0.0F);
  const double known = std::max(both.background[0][i] - both.black, 0.0F);
  const double across = both.background[0][i + 1] - both.background[0][i - 1];
  const double down = row.background_around[1][i] - row.background_around[0][i];
  const double steepness = std::abs(across) + std::abs(down);
  const double colour = plain_colour_gap(both.frame, both.background, i);
  const double luma_tolerance = plain_allowed(both.luma, known, both.luma_noise[i]);
  const double colour_tolerance = plain_allowed(both.colour, known, both.colour_noise[i]);
  double change = std::max(std::abs(shown - known) / luma_tolerance, colour / colour_tolerance);
  change = change > row.lowest_score ? kernels::kUnitScore * std::min<double>(change, row.highest_score) : 0;
  const double ratio = (shown + kernels::kDark) / (known + kernels::kDark);
  const double scale = std::clamp<double>(ratio, row.deepest_shadow, 2);
  const double edge = std::abs(both.frame[0][i + 1] - both.frame[0][i - 1] - scale * across) +
                      std::abs(row.frame_around[1][i] - row.frame_around[0][i] - scale * down);
  const bool is_new = change > 0 && edge > plain_allowed(row.edge, scale * steepness, both.luma_noise[i]);
  double tint = 0;
  for (const int c : {1, 2}) tint += std::abs(both.frame[c][i] - 128 - scale * (both.background[c][i] - 128));
  const bool shady = ratio > row.deepest_shadow && ratio < 1 && std::min(tint, colour) < colour_tolerance;
  return {change, shady ? 0 : change, is_new ? 255.0 : 0.0, std::abs(shown - known) + colour};
}

TEST_P(DetectKernel, Evidence) {
  for (const int count : kLengths) {
    const ByteRows background = random_rows(5, count, 40, 200);
    const ByteRows frame = changed_from(background, 5, count);
    const auto noise = random_rows<std::int16_t>(2, count, 128, 512);
    ByteRows out = random_rows(4, count, 99, 99);
    const kernels::EvidenceRow row{.compared = compared(frame, background, noise),
                                   .frame_around = {frame[3], frame[4]},
                                   .background_around = {background[3], background[4]},
                                   .edge = {7.07F, 0.041F, 1.6F},
                                   .deepest_shadow = 0.4F,
                                   .lowest_score = 0.6F,
                                   .highest_score = 2.5F,
                                   .change = out[0],
                                   .unshaded = out[1],
                                   .new_edge = out[2],
                                   .distance = out[3]};
    kernels::detect().evidence(row, count);
    for (int output = 0; output < 4; ++output) {
      EXPECT_LE(worst_error(out[output], 0, count, [&](int i) { return plain_evidence(row, i)[output]; }), 0.501)
          << output;
    }
  }
}

TEST_P(DetectKernel, SquaresOfThree) {
  for (const int count : kLengths) {
    const ByteRows in = random_rows(3, count, 0, 255);
    ByteRows out = random_rows(2, count, 0, 0);
    kernels::detect().pool(in.three(), count, out[0]);
    kernels::detect().near_peak(in.three(), 0.25F, count, out[1]);
    for (int i = 0; i < count; ++i) {
      double mean = 0;
      int peak = 0;
      for (int at = 0; at < 9; ++at) {
        const int value = in[at / 3][i + at % 3 - 1];
        mean += value * std::array{1, 2, 1, 2, 4, 2, 1, 2, 1}[at] / 16.0;
        peak = std::max(peak, value);
      }
      ASSERT_NEAR(out[0][i], mean + 1, 1) << i;
      ASSERT_EQ(out[1][i], in[1][i] >= (peak + 2) / 4 ? 255 : 0) << i;
    }
  }
}

TEST_P(DetectKernel, Cutoffs) {
  for (const int count : kLengths) {
    const ByteRows background = random_rows(3, count, 40, 200);
    const ByteRows frame = changed_from(background, 3, count);
    const ByteRows flags = random_rows(2, count, 0, 1);
    ByteRows out = random_rows(1, count, 0, 0);
    kernels::detect().cutoffs({frame.three(), background.three(), flags[0], flags[1], 0.5F, 7}, count, out[0]);
    const auto plain = [&](int pixel) {
      const int i = pixel / 2;
      const auto contrast = [&](int y, int x) { return std::abs(frame[y][x] - background[y][x]); };
      const int most =
          std::max({contrast(1, i), contrast(0, i), contrast(2, i), contrast(1, i - 1), contrast(1, i + 1)});
      if (flags[1][i] == 0 || most < 7) return flags[0][i] == 0 ? 255 : 0;
      return flags[0][i] == 0 ? std::max((most + 1) / 2, 7) : std::min((most + 1) / 2, contrast(1, i));
    };
    EXPECT_EQ(worst_error(out[0], 0, 2 * count, plain), 0);
  }
}

// Luma noise, colour noise, last, stepped, anchor, still, proof, lane and held.
std::array<double, 9> history_of(const kernels::HistoryRow& row, int i) {
  const auto value = [i](const auto* values) { return static_cast<double>(values[i]); };
  return {value(row.luma_noise), value(row.colour_noise), value(row.last), value(row.stepped), value(row.anchor),
          value(row.still),      value(row.proof),        value(row.lane), value(row.held)};
}

std::array<double, 9> plain_history(const kernels::HistoryRow& row, int i) {
  const auto [noise, colour_noise, last, was_stepped, anchor, still, proof, old_lane, held] = history_of(row, i);
  const bool covered = row.covered[i] != 0;
  const double steps = row.seconds * kernels::kTimerScale;
  const double luma = row.frame[0][i];
  const double residual = luma - row.background[0][i];
  const double off = std::abs(residual);
  const double restless = std::min(off, std::abs(residual - last));
  const double colour = plain_colour_gap(row.frame, row.background, i);
  const double limit = plain_allowed(row.offset, luma, noise);
  const bool stepped = off > limit && (restless > row.step * limit || was_stepped != 0);
  const bool hidden = covered || stepped;
  const bool moved = std::abs(luma - anchor) > plain_allowed(row.stillness, luma, noise);
  const double lane = std::max(old_lane + (row.travelled[i] != 0 ? row.lane_gain * steps : -steps), 0.0);
  const auto followed = [&](double from, double levels) {
    if (row.travelled[i] != 0 || (hidden && lane > 0)) return from;
    const double pull = levels * kernels::kNoiseScale - from;
    const double growth = row.growth[!hidden ? 0 : row.deep[i] == 0 ? 1 : 2];
    return std::max<double>(from + std::min(pull * (pull > 0 ? row.rise : row.fall), from * growth),
                            kernels::kLeastNoise);
  };
  return {followed(noise, hidden ? restless : off),
          followed(colour_noise, hidden ? std::min(colour, restless) : colour),
          residual,
          stepped ? 1.0 : 0.0,
          moved ? luma : anchor,
          moved ? 0 : still + steps,
          proof + (covered ? 0 : steps),
          lane,
          covered && (!moved || row.travelled[i] == 0) ? held + row.seconds : std::max(held - 4.0 * row.seconds, 0.0)};
}

TEST_P(DetectKernel, History) {
  for (const int count : kLengths) {
    const ByteRows background = random_rows(3, count, 40, 200);
    const ByteRows frame = changed_from(background, 3, count);
    ByteRows anchor = changed_from(background, 1, count);
    ByteRows flags = random_rows(4, count, 0, 1);
    auto shorts = random_rows<std::int16_t>(4, count, 64, 900);
    auto last = random_rows<std::int16_t>(1, count, -20, 20);
    auto lane = random_rows<std::int16_t>(1, count, 0, 128);
    auto held = random_rows<float>(1, count, 0, 3);
    const kernels::HistoryRow row{.frame = frame.three(),
                                  .background = background.three(),
                                  .covered = flags[0],
                                  .deep = flags[1],
                                  .travelled = flags[2],
                                  .seconds = 0.25F,
                                  .rise = 0.1F,
                                  .fall = 0.03F,
                                  .growth = {0.4F, 0.1F, 0.02F},
                                  .stillness = {4.01F, 0, 2},
                                  .offset = {3.01F, 0, 1},
                                  .step = 0.71F,
                                  .lane_gain = 3,
                                  .luma_noise = shorts[0],
                                  .colour_noise = shorts[1],
                                  .last = last[0],
                                  .stepped = flags[3],
                                  .anchor = anchor[0],
                                  .still = shorts[2],
                                  .proof = shorts[3],
                                  .lane = lane[0],
                                  .held = held[0]};
    std::vector<std::array<double, 9>> expected(count);
    for (int i = 0; i < count; ++i) expected[i] = plain_history(row, i);
    kernels::detect().update_history(row, count);
    for (int i = 0; i < count; ++i) {
      for (int field = 0; field < 9; ++field) {
        ASSERT_NEAR(history_of(row, i)[field], expected[i][field], field < 2 ? 0.501 : 0) << i << " " << field;
      }
    }
  }
}

TEST_P(DetectKernel, BlockMoments) {
  for (const int count : kLengths) {
    const ByteRows in = random_rows(8, 2 * count, 0, 255);
    const auto noise = random_rows<std::int16_t>(1, 2 * count, 0, 32767);
    auto out = random_rows<float>(6, count, 0, 0);
    kernels::detect().block_moments({{in[0], in[1], in[2], in[3]},
                                     {in[4], in[5], in[6], in[7]},
                                     noise[0],
                                     16,
                                     out[0],
                                     out[1],
                                     out[2],
                                     out[3],
                                     out[4],
                                     out[5]},
                                    count);
    for (int i = 0; i < count; ++i) {
      std::array<double, 6> means{};
      for (int at = 0; at < 16; ++at) {
        const int x = 4 * i + at % 4;
        const int y = in[at / 4][x];
        const int b = in[4 + at / 4][x];
        for (int k = 0; k < 6; ++k) means[k] += std::array<int, 6>{y, b, y * y, b * b, y * b, noise[0][x]}[k] / 16.0;
      }
      const auto [y, b, yy, bb, yb, mean_noise] = means;
      const std::array plain{y - 16, b - 16, yy - y * y, bb - b * b, yb - y * b, mean_noise / kernels::kNoiseScale};
      for (int k = 0; k < 6; ++k) ASSERT_NEAR(out[k][i], plain[k], 0.01) << i << " " << k;
    }
  }
}

TEST_P(DetectKernel, SlopeMisfit) {
  for (const int count : kLengths) {
    const ByteRows in = random_rows(4, count, 0, 255);
    int misfit = 0;
    for (int i = 0; i < count; ++i) {
      const int here = in[0][i] - in[2][i];
      misfit += std::min(std::abs(in[0][i + 2] - in[2][i + 2] - here), 90) +
                std::min(std::abs(in[1][i] - in[3][i] - here), 90);
    }
    EXPECT_EQ(kernels::detect().slope_misfit({in[0], in[1]}, {in[2], in[3]}, 90, count), misfit);
  }
}

TEST_P(DetectKernel, CappedDistance) {
  for (const int count : kLengths) {
    const ByteRows in = random_rows(2, count, 0, 255);
    int sum = 0;
    for (int i = 0; i < count; ++i) sum += std::min(std::abs(in[0][i] - in[1][i]), 90);
    EXPECT_EQ(kernels::detect().capped_distance(in[0], in[1], 90, count), sum);
  }
}

}  // namespace
}  // namespace rpca::test
