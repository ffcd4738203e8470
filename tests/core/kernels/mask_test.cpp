#include "kernels/mask.hpp"

#include <opencv2/imgproc.hpp>

#include "core/kernels/targets.hpp"
#include "image/grid.hpp"
#include "image/regions.hpp"

namespace rpca::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

class MaskKernel : public OnEveryTarget {
 protected:
  cv::Mat1b random_plane(cv::Size size, int greatest) {
    cv::Mat1b plane = padded_plane(size);
    cv::RNG{random()}.fill(plane, cv::RNG::UNIFORM, 0, greatest + 1);
    return plane;
  }

  // Stretches of noise, of shadow and of change, so that both the quick and the full path run.
  Bytes changed_from(const Bytes& background) {
    const auto noise = random_row<int>(static_cast<int>(background.size()), -20, 20);
    Bytes frame = background;
    for (std::size_t i = 0; i < frame.size(); ++i)
      frame[i] += std::array{noise[i] / 4, noise[i] / 10, noise[i], -5 - noise[i] / 4}[i / 50 % 4];
    return frame;
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, MaskKernel, kEveryTarget, target_name);

double plain_allowed(const kernels::Tolerance& tolerance, double signal, double noise) {
  return tolerance.base + tolerance.slope * signal + tolerance.noise_share * noise / kernels::kNoiseScale;
}

int plain_colour_gap(const kernels::Components& a, const kernels::Components& b, int i) {
  return std::abs(a[1][i] - b[1][i]) + std::abs(a[2][i] - b[2][i]);
}

// Change, solid, new edge and distance.
std::array<double, 4> plain_evidence(const kernels::EvidenceRow& row, int i) {
  const double shown = std::max(row.frame[0][i] - row.black, 0.0F);
  const double known = std::max(row.background[0][i] - row.black, 0.0F);
  const double colour = plain_colour_gap(row.frame, row.background, i);
  const double colour_tolerance = plain_allowed(row.colour, known, row.colour_noise[i]);
  double change =
      std::max(std::abs(shown - known) / plain_allowed(row.luma, known, row.luma_noise[i]), colour / colour_tolerance);
  change = change > row.lowest_score ? std::min<double>(change, row.highest_score) : 0;
  const double ratio = (shown + 4) / (known + 4);
  const double scale = std::clamp<double>(ratio, row.deepest_shadow, 2);
  const double across = scale * (row.background[0][i + 1] - row.background[0][i - 1]);
  const double down = scale * (row.background_around[1][i] - row.background_around[0][i]);
  const double edge = (std::abs(row.frame[0][i + 1] - row.frame[0][i - 1] - across) +
                       std::abs(row.frame_around[1][i] - row.frame_around[0][i] - down)) /
                      plain_allowed(row.edge, std::abs(across) + std::abs(down), row.luma_noise[i]);
  double tint = 0;
  for (const int c : {1, 2}) tint += std::abs(row.frame[c][i] - 128 - scale * (row.background[c][i] - 128));
  const bool shady = ratio > row.deepest_shadow && ratio < 1 && std::min(tint, colour) < colour_tolerance;
  return {change * kernels::kUnitScore, (shady ? std::min(change, edge) : change) * kernels::kUnitScore,
          edge > 1 && change > 0 ? 255.0 : 0.0, std::abs(shown - known) + colour};
}

TEST_P(MaskKernel, Evidence) {
  for (const int count : {3, 17, 200, 1000}) {
    const Bytes background = random_row<std::uint8_t>(5 * count, 40, 200);
    const Bytes frame = changed_from(background);
    const auto noise = random_row<std::int16_t>(2 * count, 128, 512);
    Bytes out(4 * count, 99);
    const kernels::EvidenceRow row{{frame.data(), &frame[count], &frame[2 * count]},
                                   {background.data(), &background[count], &background[2 * count]},
                                   {&frame[3 * count], &frame[4 * count]},
                                   {&background[3 * count], &background[4 * count]},
                                   noise.data(),
                                   &noise[count],
                                   16,
                                   {3.31F, 0.061F, 2.3F},
                                   {5.13F, 0, 2.3F},
                                   {7.07F, 0.41F, 1.6F},
                                   0.4F,
                                   0.6F,
                                   2.5F,
                                   out.data(),
                                   &out[count],
                                   &out[2 * count],
                                   &out[3 * count]};
    const bool any = kernels::mask().evidence(row, count);
    EXPECT_TRUE(any || std::all_of(row.change + 1, row.change + count - 1, std::logical_not{}));
    for (int output = 0; output < 4; ++output) {
      EXPECT_LE(worst_error(&out[output * count], 1, count - 1, [&](int i) { return plain_evidence(row, i)[output]; }),
                0.501)
          << output;
    }
  }
}

TEST_P(MaskKernel, Habits) {
  for (const int count : kLengths) {
    const Bytes background = random_row<std::uint8_t>(3 * count, 40, 200);
    const Bytes frame = changed_from(background);
    const Bytes cover = random_row<std::uint8_t>(2 * count, 0, 1);
    const Bytes lumas = changed_from(background);
    const auto shorts = random_row<std::int16_t>(4 * count, 64, 900);
    const auto held = random_row<float>(count, 0, 3);
    std::tuple now{shorts, Bytes(lumas.begin(), lumas.begin() + count), Bytes(lumas.begin(), lumas.begin() + count),
                   held};
    auto& [new_shorts, last, anchor, new_held] = now;
    const kernels::HistoryRow row{{frame.data(), &frame[count], &frame[2 * count]},
                                  {background.data(), &background[count], &background[2 * count]},
                                  cover.data(),
                                  &cover[count],
                                  0.25F,
                                  0.1F,
                                  0.03F,
                                  {0.4F, 0.1F, 0.02F},
                                  {4.01F, 0, 2},
                                  new_shorts.data(),
                                  &new_shorts[count],
                                  last.data(),
                                  anchor.data(),
                                  &new_shorts[2 * count],
                                  &new_shorts[3 * count],
                                  new_held.data()};
    kernels::mask().update_history(row, count);
    for (int i = 0; i < count; ++i) {
      const bool open = cover[i] == 0;
      const auto followed = [&](double noise, int levels) {
        const double pull = levels * kernels::kNoiseScale - noise;
        const double growth = row.growth[open ? 0 : cover[count + i] == 0 ? 1 : 2];
        return std::max<double>(noise + std::min(pull * (pull > 0 ? row.rise : row.fall), noise * growth),
                                kernels::kLeastNoise);
      };
      const int off = std::abs(frame[i] - background[i]);
      const int colour = plain_colour_gap(row.frame, row.background, i);
      const int step = std::abs(frame[i] - lumas[i]);
      const bool moved = step > plain_allowed(row.stillness, frame[i], shorts[i]);
      ASSERT_NEAR(row.luma_noise[i], followed(shorts[i], open ? off : std::min(off, step)), 0.501);
      ASSERT_NEAR(row.colour_noise[i], followed(shorts[count + i], open ? colour : std::min({colour, off, step})),
                  0.501);
      ASSERT_EQ(row.last[i], frame[i]);
      ASSERT_EQ(row.anchor[i], moved ? frame[i] : lumas[i]);
      ASSERT_EQ(row.still[i], moved ? 0 : shorts[2 * count + i] + kernels::kTimerScale / 4);
      ASSERT_EQ(row.proof[i], shorts[3 * count + i] + (open ? kernels::kTimerScale / 4 : 0));
      ASSERT_EQ(row.held[i], open ? std::max(held[i] - 1, 0.0F) : held[i] + 0.25F);
    }
  }
}

TEST_P(MaskKernel, ColumnSumsAndSlopeMisfit) {
  for (const int count : kLengths) {
    const std::size_t stride = count + 2;
    const Bytes bytes = random_row<std::uint8_t>(20 * (count + 2), 0, 255);
    const auto noise = random_row<std::int16_t>(5 * count, 0, 32767);
    const auto at = [&](int row) { return &bytes[row * stride]; };
    std::vector<float> out(kernels::kBlockSums * count);
    std::array<float*, kernels::kBlockSums> sums{};
    for (int sum = 0; sum < kernels::kBlockSums; ++sum) sums[sum] = &out[sum * count];
    kernels::mask().column_sums(
        {{at(0), at(5), at(10)}, at(15), stride, noise.data(), static_cast<std::size_t>(count), 5}, count, sums);
    EXPECT_EQ(worst_error(out, 0, kernels::kBlockSums * count,
                          [&](int index) {
                            const int i = index % count;
                            int sum = 0;
                            for (int row = 0; row < 5; ++row) {
                              const int y = at(row)[i];
                              const int b = at(15 + row)[i];
                              sum +=
                                  std::array<int, kernels::kBlockSums>{
                                      y,     at(5 + row)[i], at(10 + row)[i], b,
                                      y * y, b * b,          y * b,           noise[row * count + i]}[index / count];
                            }
                            return sum;
                          }),
              0);

    int misfit = 0;
    for (int i = 0; i < count; ++i) {
      const int here = at(0)[i] - at(2)[i];
      misfit += std::min(std::abs(at(0)[i + 2] - at(2)[i + 2] - here), 90) +
                std::min(std::abs(at(1)[i] - at(3)[i] - here), 90);
    }
    EXPECT_EQ(kernels::mask().slope_misfit({at(0), at(1)}, {at(2), at(3)}, 90, count), misfit);
  }
}

TEST_P(MaskKernel, SquaresOfFive) {
  for (const int count : kLengths) {
    const cv::Mat1b plane = random_plane({count, 5}, 51);
    cv::Mat1f mean;
    cv::Mat1b peak;
    cv::boxFilter(plane.clone(), mean, CV_32F, {5, 5}, {-1, -1}, true, cv::BORDER_REPLICATE);
    cv::dilate(plane.clone(), peak, cv::Mat1b::ones(5, 5));
    Bytes work(count + 192);
    Bytes out(count + 64);
    kernels::mask().box_mean(rows_around(plane, 2), count, work.data(), out.data());
    EXPECT_EQ(worst_error(out, 0, count, [&](int i) { return std::floor(mean(2, i) + 0.01); }), 0);
    kernels::mask().near_peak(rows_around(plane, 2), 0.25F, count, work.data(), out.data());
    EXPECT_EQ(worst_error(out, 0, count, [&](int i) { return plane(2, i) >= (peak(2, i) + 2) / 4 ? 255 : 0; }), 0);
  }
}

cv::Mat1b bytes_of(const BitMask& mask) {
  cv::Mat1b bytes = padded_plane(mask.size());
  for (int y = 0; y < bytes.rows; ++y) mask.get_row(y, bytes[y]);
  return bytes;
}

// The bit kernels are tested through their one user, against OpenCV.
TEST_P(MaskKernel, BitMasksAndRegions) {
  for (int trial = 0; trial < 60; ++trial) {
    const cv::Size size{std::array{1, 57, 58, 63, 64, 65, 128, 200}[trial % 8], 1 + static_cast<int>(random() % 30)};
    const cv::Mat1b levels = random_plane(size, 255);
    const int least = std::array{3, 128, 250}[trial % 3];
    const cv::Mat1b plain = levels >= least;
    BitMask mask{size};
    for (int y = 0; y < size.height; ++y) mask.set_row(y, levels[y], least);
    ASSERT_EQ(mask.count(), cv::countNonZero(plain));

    const int radius = 1 + trial % BitMask::kMaxRadius;
    const cv::Mat1b square = cv::Mat1b::ones(2 * radius + 1, 2 * radius + 1);
    cv::Mat1b expected;
    cv::dilate(plain, expected, square);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.dilate(radius)), expected), 0) << trial;
    cv::erode(plain, expected, square);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.erode(radius)), expected), 0) << trial;
    cv::medianBlur(plain, expected, 3);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.smooth()), expected), 0) << trial;

    for (const bool value : {true, false}) {
      cv::Mat labels;
      Regions regions;
      regions.find(mask, value);
      EXPECT_EQ(regions.regions().size(),
                cv::connectedComponents(value ? plain : cv::Mat1b{~plain}, labels, value ? 8 : 4) - 1)
          << trial;
      BitMask filled = mask;
      regions.fill(filled, !value, [](int) { return true; });
      EXPECT_EQ(filled.count(), value ? 0 : size.area()) << trial;
    }
  }
}

}  // namespace
}  // namespace rpca::test
