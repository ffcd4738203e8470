#include "stream/steadier.hpp"

#include <opencv2/imgproc.hpp>
#include "stream/tune.hpp"

namespace rpca {
namespace {

constexpr int kCoarse = 4;

// Compares slopes rather than levels, which light barely moves, and caps each term, so objects count little.
float misfit(const cv::Mat1b& frame, const cv::Mat1b& background, cv::Point shift, int margin, int row_step) {
  int sum = 0;
  int count = 0;
  const int cap = TUNE(st_cap, 24);
  for (int y = margin; y + margin + 2 < frame.rows; y += row_step) {
    const uint8_t* a = frame[y + shift.y] + shift.x;
    const uint8_t* b = background[y];
    const uint8_t* a2 = frame[y + shift.y + 2] + shift.x;
    const uint8_t* b2 = background[y + 2];
    const int end = frame.cols - margin - 2;
    for (int x = margin; x < end; ++x) {
      const short d = a[x] - b[x];
      sum += std::min<short>(std::abs(d - (a[x + 2] - b[x + 2])), cap) + std::min<short>(std::abs(d - (a2[x] - b2[x])), cap);
    }
    count += end - margin;
  }
  return static_cast<float>(sum) / static_cast<float>(count);
}

}  // namespace

Shift Steadier::find(const cv::Mat1b& frame, const cv::Mat1b& background, int cell) {
  constexpr int kLeastSide = 48;
  if (std::min(frame.rows, frame.cols) < kLeastSide || TUNE(no_steady, 0)) return {};
  const int reach = std::min(std::max(frame.cols, frame.rows) * 6 / 100, std::min(frame.rows, frame.cols) / 6) / kCoarse + 1;
  const int margin = reach * kCoarse + 3;
  const auto cost = [&](cv::Point at) { return misfit(frame, background, at, margin, 6); };

  const float unmoved = cost({});
  const std::array<cv::Point, 4> steps{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  std::array<float, 4> around{};
  std::ranges::transform(steps, around.begin(), cost);
  if (unmoved < TUNE(st_sure, 0.9) * std::ranges::min(around)) return {};

  const cv::Rect whole{0, 0, frame.cols / kCoarse * kCoarse, frame.rows / kCoarse * kCoarse};
  cv::resize(frame(whole), small_frame_, whole.size() / kCoarse, 0, 0, cv::INTER_AREA);
  cv::resize(background(whole), small_background_, whole.size() / kCoarse, 0, 0, cv::INTER_AREA);
  cv::Point best;
  float least = misfit(small_frame_, small_background_, {}, reach, 2);
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const float here = misfit(small_frame_, small_background_, {x, y}, reach, 2);
      if (here < least) {
        least = here;
        best = cv::Point{x, y} * kCoarse;
      }
    }
  }

  least = cost(best);
  while (true) {
    if (std::max(std::abs(best.x), std::abs(best.y)) >= margin) return {};
    std::ranges::transform(steps, around.begin(), [&](cv::Point step) { return cost(best + step); });
    const auto* lowest = std::ranges::min_element(around);
    if (*lowest >= least) break;
    least = *lowest;
    best += steps[lowest - around.begin()];
  }
  if (best != cv::Point{} && least > TUNE(st_gain, 0.93) * unmoved) return {};
  if (best == cv::Point{} && least > 0.93F * std::ranges::max(around)) return {};
  // The cost is V-shaped around its least.
  const auto pixels = [&](int whole_cells, float before, float after) {
    const float part = (before - after) / (2 * (std::max(before, after) - least) + 1e-6F);
    return cvRound((static_cast<float>(whole_cells) + part) * static_cast<float>(cell));
  };
  return {pixels(best.x, around[0], around[1]), pixels(best.y, around[2], around[3])};
}

}  // namespace rpca
