#include "kernels/plate.hpp"

#include "core/kernels/targets.hpp"

namespace rpca::test {
namespace {

using Colour = std::array<int, 3>;

int plain_colour_distance(const Colour& a, const Colour& b) {
  return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]);
}

struct ColourRow {
  std::array<std::vector<std::uint8_t>, 3> components;

  [[nodiscard]] std::array<std::uint8_t*, 3> writable() {
    return {components[0].data(), components[1].data(), components[2].data()};
  }
  [[nodiscard]] kernels::ColourRows rows() const {
    return {components[0].data(), components[1].data(), components[2].data()};
  }
  [[nodiscard]] Colour at(int i) const { return {components[0][i], components[1][i], components[2][i]}; }
};

class PlateKernel : public OnEveryTarget {
 protected:
  ColourRow random_colours(int count, int greatest) {
    ColourRow row;
    for (auto& component : row.components) component = random_row<std::uint8_t>(count, 0, greatest);
    return row;
  }

  template <class Element>
  void check_median(int bits, int count, std::size_t samples, int least_weight) {
    const int peak = (1 << bits) - 1;
    const std::vector<Element> centre = random_row<Element>(count, 0, peak / 2);
    std::vector<std::vector<Element>> values(samples);
    std::vector<std::vector<std::uint8_t>> weights(samples);
    std::vector<const void*> value_rows(samples);
    std::vector<const std::uint8_t*> weight_rows(samples);
    std::vector<float> gains(samples);
    for (std::size_t j = 0; j < samples; ++j) {
      value_rows[j] = (values[j] = random_row<Element>(count, 0, peak)).data();
      weight_rows[j] = (weights[j] = random_row<std::uint8_t>(count, least_weight, 255)).data();
      gains[j] = std::array{1.0F, 0.75F, 1.5F}[j % 3];
    }
    std::vector<Element> out(count);
    const auto median = sizeof(Element) == 1 ? kernels::plate().median_of_bytes : kernels::plate().median_of_words;
    median({value_rows, gains, weight_rows, centre.data(), bits}, count, out.data());
    const auto twin = [&](int i) {
      std::vector<std::pair<double, int>> sorted(samples);
      int total = 0;
      for (std::size_t j = 0; j < samples; ++j) {
        const double lit = centre[i] + static_cast<double>(gains[j]) * (values[j][i] - centre[i]);
        sorted[j] = {std::clamp<double>(lit, 0, peak), weights[j][i] + 1};
        total += sorted[j].second;
      }
      std::ranges::sort(sorted);
      int below = 0;
      return std::ranges::find_if(sorted, [&](const auto& one) { return (below += one.second) > total / 2; })->first;
    };
    EXPECT_LE(worst_error(out, 0, count, twin), 0.5) << bits << " bits, " << samples << " samples";
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, PlateKernel, kEveryTarget, target_name);

TEST_P(PlateKernel, ColourDistanceMatchesItsTwin) {
  for (const int count : kLengths) {
    const ColourRow a = random_colours(count, 255);
    const ColourRow b = random_colours(count, 255);
    std::vector<std::uint8_t> out(count);
    kernels::plate().colour_distance(a.rows(), b.rows(), count, out.data());
    EXPECT_EQ(worst_error(out, 0, count, [&](int i) { return std::min(plain_colour_distance(a.at(i), b.at(i)), 255); }),
              0);
  }
}

TEST_P(PlateKernel, MedianMatchesItsTwin) {
  for (const int count : kLengths) {
    check_median<std::uint8_t>(8, count, 6, 0);
    check_median<std::uint16_t>(10, count, 1, 0);
    check_median<std::uint16_t>(16, count, 7, 0);
  }
  check_median<std::uint8_t>(8, 3, kernels::kMostMedianSamples, 255);
}

TEST_P(PlateKernel, ContrastMatchesItsTwin) {
  for (const int count : kLengths) {
    const ColourRow luma = random_colours(count, 40);
    const std::vector<std::uint8_t> before = random_row<std::uint8_t>(count, 0, 255);
    std::vector<std::uint8_t> weight = before;
    const kernels::ColourRows rows = luma.rows();
    kernels::plate().weigh_by_contrast(rows, {.black = 16, .brightness_share = 0.25F, .enough = 30}, count,
                                       weight.data());
    const auto twin = [&](int i) -> double {
      if (count < 3) return before[i];
      i = std::clamp(i, 1, count - 2);
      const auto lesser_step = [&](int a, int b) {
        return std::min(std::abs(a - rows[1][i]), std::abs(b - rows[1][i]));
      };
      const int slopes = 4 * (lesser_step(rows[1][i - 1], rows[1][i + 1]) + lesser_step(rows[0][i], rows[2][i]));
      return before[i] * std::pow(std::min((slopes + 0.25 * std::max(rows[1][i] - 16, 0)) / 30, 1.0), 3);
    };
    EXPECT_LE(worst_error(weight, 0, count, twin), 0.501);
  }
}

struct PlainTally {
  struct Slot {
    Colour colour{};
    int score = 0;
  };

  // Returns whether the colour took the lead.
  bool add(const Colour& colour, int weight, int tolerance) {
    if (weight == 0 || leader.score == INT16_MAX) return false;
    const auto matches = [&](const Slot& slot) { return plain_colour_distance(slot.colour, colour) <= tolerance; };
    auto* slot = std::ranges::find_if(slots, matches);
    if (slot == slots.end()) *(slot = std::ranges::min_element(slots, {}, &Slot::score)) = {colour, 0};
    slot->score = std::min(slot->score + weight, INT16_MAX);
    const bool leads = slot->score > leader.score && (leader.score == 0 || !matches(leader));
    if (leads) leader.colour = colour;
    leader.score = std::max(leader.score, slot->score);
    return leads;
  }

  std::array<Slot, kernels::kTallySlots> slots{};
  Slot leader;
};

TEST_P(PlateKernel, TallyMatchesItsTwin) {
  constexpr int kCount = 67;
  std::vector<ColourRow> colours(kernels::kTallySlots + 1, random_colours(kCount, 0));
  std::vector scores(colours.size(), std::vector<std::int16_t>(kCount));
  std::vector<PlainTally> twins(kCount);
  // One cell is about to settle.
  twins[0].slots[0].score = twins[0].leader.score = scores[0][0] = scores.back()[0] = INT16_MAX - 1;
  kernels::TallyRow row{.most_motion = 3, .tolerance = 6, .leader = {colours.back().writable(), scores.back().data()}};
  for (int k = 0; k < kernels::kTallySlots; ++k) row.slots[k] = {colours[k].writable(), scores[k].data()};
  for (int step = 0; step < 100; ++step) {
    const ColourRow frame = random_colours(kCount, step % 2 == 0 ? 20 : 5);
    const std::vector<std::uint8_t> motion = random_row<std::uint8_t>(kCount, 0, 5);
    const std::vector<std::uint8_t> weight = random_row<std::uint8_t>(kCount, 0, step % 3 == 0 ? 255 : 2);
    row.frame = frame.rows();
    row.motion = motion.data();
    row.weight = weight.data();
    std::vector<std::uint8_t> leads(kCount, 1);
    kernels::plate().tally(row, kCount, leads.data());
    for (int i = 0; i < kCount; ++i) {
      ASSERT_EQ(leads[i],
                twins[i].add(frame.at(i), motion[i] > row.most_motion ? 0 : weight[i], row.tolerance) ? 255 : 0);
      ASSERT_EQ(colours.back().at(i), twins[i].leader.colour);
      ASSERT_EQ(scores.back()[i], twins[i].leader.score);
    }
  }
}

}  // namespace
}  // namespace rpca::test
