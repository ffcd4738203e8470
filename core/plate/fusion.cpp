#include "plate/fusion.hpp"

#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc/detail/gcgraph.hpp>

#include "image/grid.hpp"
#include "plate/distance.hpp"

namespace rpca {
namespace {

// Guesses that are no further apart than this at a cell agree on it.
constexpr int kAgreedLevels = 6;
// Costs are in levels of a visible seam along one side of a cell. No step counts for more than kLargestStep.
constexpr int kLargestStep = 40;
constexpr int kOutlineWeight = 2;
constexpr float kCostOfHalfSupport = 8;
// In doublings of support.
constexpr float kHeadStart = 0.3F;
constexpr float kLargestLead = 8;

int step_between(const Frame& grid, cv::Point a, cv::Point b) {
  const kernels::Components here = components_of(grid, a.y);
  const kernels::Components there = components_of(grid, b.y);
  int step = 0;
  for (std::size_t c = 0; c < here.size(); ++c) step += std::abs(here[c][a.x] - there[c][b.x]);
  return step;
}

// How much more it costs to take a cell from `rival` than to keep it, apart from seams with other disputed cells.
int cost_of_taking(const Guess& guess, const Guess& rival, const cv::Mat1b& distance, cv::Point at) {
  const float lead = std::log2(guess.support(at) / rival.support(at)) + kHeadStart;
  int cost = cvRound(kCostOfHalfSupport * std::clamp(lead, -kLargestLead, kLargestLead));
  for (const cv::Point step : {cv::Point{-1, 0}, {0, -1}, {1, 0}, {0, 1}}) {
    const cv::Point next = at + step;
    if (!next.inside({{}, distance.size()}) || distance(next) > kAgreedLevels) continue;
    const int outline = step_between(rival.grid, at, next) - step_between(guess.grid, at, next);
    cost += kOutlineWeight * std::clamp(outline, -kLargestStep, kLargestStep);
  }
  return cost;
}

cv::Mat1b cells_won_by(const Guess& rival, const Guess& guess) {
  constexpr int kUndisputed = -1;
  const cv::Mat1b distance = cell_distance(guess.grid, rival.grid);
  const int disputed = cv::countNonZero(distance > kAgreedLevels);
  // The source is the guess, and the sink is its rival. OpenCV refuses a graph without edges, hence the spare one.
  cv::detail::GCGraph<int> graph(disputed + 2, 4 * disputed + 2);
  const int spare = graph.addVtx();
  graph.addEdges(spare, graph.addVtx(), 0, 0);

  cv::Mat1i vertices(distance.size(), kUndisputed);
  for (int y = 0; y < distance.rows; ++y) {
    for (int x = 0; x < distance.cols; ++x) {
      if (distance(y, x) <= kAgreedLevels) continue;
      const int vertex = vertices(y, x) = graph.addVtx();
      const int cost = cost_of_taking(guess, rival, distance, {x, y});
      graph.addTermWeights(vertex, std::max(cost, 0), std::max(-cost, 0));
      for (const cv::Point before : {cv::Point{x - 1, y}, {x, y - 1}}) {
        if (std::min(before.x, before.y) < 0 || vertices(before) == kUndisputed) continue;
        const int seam = std::min((distance(y, x) + distance(before)) / 2, kLargestStep);
        graph.addEdges(vertex, vertices(before), seam, seam);
      }
    }
  }
  graph.maxFlow();

  cv::Mat1b won(distance.size());
  std::transform(vertices[0], vertices[0] + vertices.total(), won[0],
                 [&](int vertex) { return vertex == kUndisputed || graph.inSourceSegment(vertex) ? 0 : UINT8_MAX; });
  return won;
}

}  // namespace

bool fuse(Guess& guess, const Guess& rival) {
  const cv::Mat1b won = cells_won_by(rival, guess);
  copy_cells(rival.grid, won, guess.grid);
  rival.support.copyTo(guess.support, won);
  return cv::countNonZero(won) > 0;
}

void copy_cells(const Frame& from, const cv::Mat1b& cells, Frame& to) {
  for (int c = 0; c < from.format().pixel->plane_count(); ++c) plane_of(from, c).copyTo(plane_of(to, c), cells);
}

}  // namespace rpca
