#include "objects/step.hpp"

#include <algorithm>

namespace rpca {
namespace {

// Growth, a merge or a split moves one side of a box; travel moves both.
float common_step(cv::Range from, cv::Range to, int length, bool proven) {
  constexpr int kRagged = 2;
  constexpr int kLongestCutSide = 30;
  const int first = to.start - from.start;
  const int last = to.end - from.end;
  // A side at the frame's edge says nothing, so the other one is believed, unless it leaps or may be light that
  // spreads.
  if ((from.start == 0 && to.start == 0) || (from.end == length && to.end == length)) {
    return proven && from.size() <= kLongestCutSide && std::abs(first + last) <= from.size() / 3 + kRagged
               ? static_cast<float>(first + last)
               : 0;
  }
  if (std::abs(first - last) <= kRagged) return static_cast<float>(first + last) / 2;
  return static_cast<float>(std::clamp(0, std::min(first, last), std::max(first, last)));
}

}  // namespace

bool is_steady(const Blob& a, const Blob& b) {
  constexpr double kSteadyGrowth = 1.5;
  constexpr int kSteadyQuads = 6;
  const auto [less, more] = std::minmax(a.area, b.area);
  return more <= kSteadyGrowth * less + kSteadyQuads;
}

bool has_run_into_something(const Blob& last, const Blob& blob) {
  constexpr int kSuddenGrowth = 4;
  constexpr int kSpeckQuads = 16;
  return blob.area > kSuddenGrowth * last.area + kSpeckQuads;
}

cv::Point2f step_between(const Blob& last, const Blob& blob, cv::Size frame) {
  const cv::Rect from = last.box;
  // A walker's limbs swing the sides of the box to and fro, but hardly the centroid.
  if (is_steady(last, blob) && !touches_edge(blob.box, frame)) return blob.centroid - last.centroid;
  const cv::Rect to = blob.box;
  return {common_step({from.x, from.br().x}, {to.x, to.br().x}, frame.width, blob.proven),
          common_step({from.y, from.br().y}, {to.y, to.br().y}, frame.height, blob.proven)};
}

}  // namespace rpca
