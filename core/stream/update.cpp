#include "stream/update.hpp"

#include <opencv2/core.hpp>

#include "solvers/window_solver.hpp"
#include "stream/sketch.hpp"

namespace rpca {
namespace {

void repaint(Window& window, const Model& model, const cv::Mat1b& cells) {
  Projector projector;
  for (Sample& sample : window.samples()) {
    const Lighting lighting{.coefficients = sample.coefficients, .gain = {}};
    projector.prepare(model.full(), lighting);
    projector.draw_over(cells, sample.picture.full.view());
    projector.prepare(model.grid(), lighting);
    projector.draw_over(cells, sample.picture.grid.view());
  }
}

std::vector<const Sample*> addresses(const Window& window, bool only_vetted) {
  std::vector<const Sample*> chosen;
  for (const Sample& sample : window.samples()) {
    if (sample.vetted || !only_vetted) chosen.push_back(&sample);
  }
  return chosen;
}

// The first sample in a new light is an outlier too, so the newest ones get another hearing at the next update.
void vet(Window& window, const std::vector<bool>& outliers) {
  constexpr int kOnProbation = 3;
  std::vector<Sample>& samples = window.samples();
  const int count = window.size();
  for (int j = count - 1; j >= 0; --j) {
    samples[j].vetted |= !outliers[j];
    if (!samples[j].vetted && j < count - kOnProbation) samples.erase(samples.begin() + j);
  }
}

Basis lift(const Basis& last, const std::vector<const Sample*>& samples, Frame Picture::* size, const Factors& factors,
           const std::stop_token& stop) {
  std::vector<ConstFrameView> views;
  views.reserve(samples.size());
  for (const Sample* sample : samples) views.push_back((sample->picture.*size).view());
  return {last, views, factors, stop};
}

// The coefficients, for the new basis, of a sample that took no part in making it.
Coefficients carried_over(const Coefficients& last, const Factors& factors) {
  const Coefficients& first = factors.from_last[0];
  float along = 0;
  float norm = 1e-6F;
  for (int k = 0; k < kMaxRank; ++k) {
    along += last[k] * first[k];
    norm += first[k] * first[k];
  }
  return {along / norm, 0, 0};
}

}  // namespace

std::optional<Model> update_model(Window& window, const Model& last, const cv::Mat1b& adopted, const Settings& settings,
                                  const std::stop_token& stop) {
  const Layout& layout = last.full().layout();
  if (cv::countNonZero(adopted) > 0) repaint(window, last, adopted);

  const std::vector<bool> outliers =
      find_outliers(sketch(layout, addresses(window, false), Settings{}.sketch_pixels), stop);
  if (stop.stop_requested()) return std::nullopt;
  vet(window, outliers);

  const std::vector<const Sample*> samples = addresses(window, true);
  const Matrix low_rank = window_low_rank(sketch(layout, samples, settings.sketch_pixels), settings.method, stop);
  if (stop.stop_requested()) return std::nullopt;
  const Factors factors = temporal_factors(low_rank, samples);
  Basis full = lift(last.full(), samples, &Picture::full, factors, stop);
  Basis grid = lift(last.grid(), samples, &Picture::grid, factors, stop);
  if (stop.stop_requested()) return std::nullopt;

  auto solved = factors.of_sample.begin();
  for (Sample& sample : window.samples()) {
    sample.coefficients = sample.vetted ? *solved++ : carried_over(sample.coefficients, factors);
  }
  return Model{std::move(full), std::move(grid)};
}

}  // namespace rpca
