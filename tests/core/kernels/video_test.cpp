#include "kernels/video.hpp"

#include <opencv2/core.hpp>

#include "core/kernels/targets.hpp"
#include "video/gather.hpp"

namespace rpca::test {
namespace {

using kernels::video;

class VideoKernel : public OnEveryTarget {
 protected:
  // Calls check(element, kernels, peak, count) for bytes and for words, at each length.
  template <class Check>
  void for_each_case(const Check& check) {
    for (const int count : kLengths) {
      SCOPED_TRACE(count);
      check(std::uint8_t{}, video().bytes, 255, count);
      check(std::uint16_t{}, video().words, 1023, count);
      check(std::uint16_t{}, video().words, 65535, count);
    }
  }
};

template <class T>
using BasisOf = std::conditional_t<sizeof(T) == 1, std::int16_t, float>;
template <class T>
constexpr int kScaleOf = sizeof(T) == 1 ? kernels::kByteBasisScale : 1;

INSTANTIATE_TEST_SUITE_P(Targets, VideoKernel, kEveryTarget, target_name);

TEST_P(VideoKernel, Average) {
  for_each_case([&]<class T>(T, const kernels::ElementKernels& kernel, int peak, int count) {
    const kernels::Levels levels = sizeof(T) == 1 ? kernels::Levels{} : kernels::Levels{peak / 8, peak > 1023 ? 7 : 1};
    for (const int height : {1, 2, 4, 32}) {
      const auto values = random_row<T>(height * count, 0, peak);
      std::vector<const void*> rows(height);
      for (int y = 0; y < height; ++y) rows[y] = &values[y * count];
      std::vector<std::uint8_t> out(count);
      kernel.average(rows, levels, count, out.data());
      EXPECT_LE(worst_error(out, 0, count,
                            [&](int i) {
                              double sum = 0;
                              for (int y = 0; y < height; ++y) sum += values[y * count + i];
                              return std::clamp((sum / height - levels.floor) / (1 << levels.shift), 0.0, 255.0);
                            }),
                0.5);
    }
  });
}

TEST_P(VideoKernel, Project) {
  for_each_case([&]<class T>(T, const kernels::ElementKernels& kernel, int peak, int count) {
    const auto basis = random_row<BasisOf<T>>(3 * count, -peak * kScaleOf<T> / 4, peak * kScaleOf<T>);
    const auto gains = random_row<std::int16_t>(2 * count, 0, 2 * kernels::kUnitGain);
    const auto bias = random_row<T>(count, 0, peak / 2);
    for (int rank = 1; rank <= kernels::kMaxRank; ++rank) {
      const kernels::ProjectRow row{rank,
                                    {basis.data(), &basis[count], &basis[2 * count]},
                                    {0.9F, -0.4F, 0.2F},
                                    gains.data(),
                                    &gains[count],
                                    0.3F,
                                    bias.data(),
                                    peak};
      std::vector<T> out(count);
      kernel.project(row, count, out.data());
      EXPECT_LE(worst_error(out, 0, count,
                            [&](int i) {
                              double sum = 0;
                              for (int k = 0; k < rank; ++k)
                                sum += static_cast<double>(row.coefficients[k]) * basis[k * count + i] / kScaleOf<T>;
                              return std::clamp<double>(
                                  bias[i] + sum * (0.7 * gains[i] + 0.3 * gains[count + i]) / kernels::kUnitGain, 0,
                                  peak);
                            }),
                0.9);
    }
  });
}

TEST_P(VideoKernel, Lift) {
  constexpr int kSamples = 9;
  std::vector<kernels::Coefficients> factors(kSamples);
  for (int j = 0; j < kSamples; ++j) factors[j] = {1 - 0.02F * j, j % 2 - 0.5F, j % 3 - 1.0F};
  for_each_case([&]<class T>(T, const kernels::ElementKernels& kernel, int peak, int count) {
    const auto values = random_row<T>(kSamples * count, peak / 3, peak * 2 / 3);
    const auto hidden = random_row<std::uint8_t>(kSamples * count, 0, 1);
    const auto centre = random_row<T>(count, 0, peak / 8);
    const auto last = random_row<BasisOf<T>>(count, peak * kScaleOf<T> / 3, peak * kScaleOf<T> / 2);
    std::vector<const void*> samples(kSamples);
    std::vector<const std::uint8_t*> masks(kSamples);
    for (int j = 0; j < kSamples; ++j)
      std::tie(samples[j], masks[j]) = std::pair{&values[j * count], &hidden[j * count]};
    for (int rank = 1; rank <= kernels::kMaxRank; ++rank) {
      std::vector<BasisOf<T>> out(3 * count);
      const kernels::LiftRow row{samples,
                                 std::span{masks}.first(rank == 2 ? kSamples : 0),
                                 factors,
                                 centre.data(),
                                 1,
                                 {last.data()},
                                 {{{0.9F}, {0.1F}}},
                                 rank,
                                 {out.data(), &out[count], &out[2 * count]},
                                 static_cast<float>(peak) / 6,
                                 0.05F,
                                 0.1F};
      kernel.lift(row, count);
      EXPECT_LE(worst_error(out, 0, rank * count,
                            [&](int at) {
                              const int i = at % count;
                              cv::Vec3d start;
                              for (int k = 0; k < rank; ++k)
                                start[k] = static_cast<double>(row.start[k][0]) * last[i] / kScaleOf<T>;
                              cv::Matx33d normal = cv::Matx33d::eye() * row.ridge;
                              cv::Vec3d right;
                              for (int j = 0; j < kSamples; ++j) {
                                if (!row.hidden.empty() && masks[j][i] != 0) continue;
                                cv::Vec3d factor;
                                std::copy_n(factors[j].begin(), rank, factor.val);
                                const double residual = values[j * count + i] - centre[i] - start.dot(factor);
                                const double weight =
                                    std::pow(std::max(1 - std::pow(residual / row.cutoff, 2), 0.0), 2) +
                                    row.least_weight;
                                normal += weight * factor * factor.t();
                                right += weight * residual * factor;
                              }
                              return kScaleOf<T> * (start + normal.solve(right, cv::DECOMP_LU))[at / count];
                            }),
                0.6);
    }
  });
}

TEST_P(VideoKernel, ResidualDistanceAndSelect) {
  for_each_case([&]<class T>(T, const kernels::ElementKernels& kernel, int peak, int count) {
    const auto a = random_row<T>(count, 0, peak);
    const auto b = random_row<T>(count, 0, peak);
    const auto mask = random_row<std::uint8_t>(count, 0, 1);
    std::vector<T> opaque(count);
    opaque.back() = peak;
    std::vector<T> out(count);
    kernel.residual(a.data(), b.data(), opaque.data(), peak, count, out.data());
    EXPECT_EQ(worst_error(out, 0, count,
                          [&](int i) { return std::clamp(a[i] - b[i] + (peak + 1) / 2, 0, peak) | opaque[i]; }),
              0);
    kernel.select(mask.data(), a.data(), b.data(), count, out.data());
    EXPECT_EQ(worst_error(out, 0, count, [&](int i) { return mask[i] != 0 ? a[i] : b[i]; }), 0);
    const int shift = peak / 10000;
    std::vector<std::uint8_t> bytes(count);
    kernel.distance(a.data(), b.data(), shift, count, bytes.data());
    EXPECT_EQ(worst_error(bytes, 0, count, [&](int i) { return std::min(std::abs(a[i] - b[i]) >> shift, 254); }), 0);
  });
}

TEST_P(VideoKernel, GatherAndHalve) {
  for (const int count : kLengths) {
    const auto in = random_row<std::uint8_t>(4 * count + kernels::kRowSlack, 0, 255);
    const auto sources = random_row<int>(count, -8, 4 * count - 1);
    std::vector<std::uint8_t> out = scratch_row(count);
    const std::uint8_t* gathered = Gather{count, [&](int i) { return sources[i]; }}(in.data(), out.data());
    EXPECT_EQ(worst_error(gathered, 0, count, [&](int i) { return sources[i] < 0 ? 0 : in[sources[i]]; }), 0);
    out = in;
    video().halve(out.data(), count, out.data());
    EXPECT_EQ(worst_error(out, 0, count, [&](int i) { return (in[2 * i] + in[2 * i + 1] + 1) / 2; }), 0);
  }
}

TEST_P(VideoKernel, ShrinkGivesWhatAverageAndHalveDo) {
  constexpr int kRows = 3;
  for (const int count : kLengths) {
    for (const int side : {1, 2, 4}) {
      const int stride = side * count;
      const auto in = random_row<std::uint8_t>(kRows * side * stride, 0, 255);
      std::vector<std::uint8_t> out(static_cast<std::size_t>(kRows) * count);
      video().shrink({in.data(), stride, side, out.data(), count}, count, kRows);
      for (int y = 0; y < kRows; ++y) {
        std::vector<const void*> rows(side);
        for (int line = 0; line < side; ++line) rows[line] = &in[(y * side + line) * stride];
        std::vector<std::uint8_t> twin = scratch_row(stride);
        video().bytes.average(rows, {}, stride, twin.data());
        for (int left = side / 2; left > 0; left /= 2) video().halve(twin.data(), count * left, twin.data());
        EXPECT_EQ(worst_error(&out[y * count], 0, count, [&](int i) { return twin[i]; }), 0) << count << " " << side;
      }
    }
  }
}

TEST_P(VideoKernel, RgbToYuv) {
  for (const int count : kLengths) {
    for (int variant = 0; variant < 8; ++variant) {
      const auto in = random_row<std::uint8_t>(16 * count + kernels::kRowSlack, 0, 255);
      const kernels::RgbRow row{in.data(), variant % 2 == 1, 3 + variant / 2 % 2, 2 + variant / 4 * 2};
      const auto mean = [&](int i, int colour) {
        const std::uint8_t* at = &in[i * row.run * row.step + (row.blue_first ? 2 - colour : colour)];
        const auto pair = [&](int first) { return (at[first * row.step] + at[(first + 1) * row.step] + 1) / 2; };
        return row.run == 2 ? pair(0) : (pair(0) + pair(2) + 1) / 2;
      };
      std::vector<std::uint8_t> out(3 * count);
      video().rgb_to_yuv(row, count, {out.data(), &out[count], &out[2 * count]});
      const auto twin = [&](int at) {
        const int i = at % count;
        const double luma = 0.299 * mean(i, 0) + 0.587 * mean(i, 1) + 0.114 * mean(i, 2);
        return std::array{luma, 128 + 0.564 * (mean(i, 2) - luma), 128 + 0.713 * (mean(i, 0) - luma)}[at / count];
      };
      EXPECT_LE(worst_error(out, 0, 3 * count, twin), 1.25) << count << ", " << variant;
    }
  }
}

TEST_P(VideoKernel, Cutoffs) {
  for (const int count : kLengths) {
    const auto rgb = random_row<std::uint8_t>(3 * count, 0, 255);
    std::vector<std::uint8_t> out = rgb;
    video().mark_at_least(&rgb[count], &rgb[2 * count], count, out.data());
    EXPECT_EQ(worst_error(out, 0, count, [&](int i) { return rgb[count + i] >= rgb[2 * count + i] ? 255 : rgb[i]; }),
              0);
  }
}

TEST_P(VideoKernel, Ramp) {
  const std::array knots{1.0F, 0.2F, 3.0F, 2.5F};
  for (const int length : {4, 24, 64}) {
    const auto scale = random_row<std::int16_t>(3 * length + kernels::kRowSlack, 0, kernels::kUnitGain);
    std::vector<std::int16_t> out(scale.size());
    video().ramp(knots, length, scale.data(), out.data());
    EXPECT_LE(worst_error(out, 0, 3 * length,
                          [&](int i) {
                            return scale[i] * std::lerp<double>(knots[i / length], knots[i / length + 1],
                                                                (i % length + 0.5) / length);
                          }),
              0.51);
  }
}

}  // namespace
}  // namespace rpca::test
