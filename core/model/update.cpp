#include "model/update.hpp"

#include "linalg/quantile.hpp"
#include "model/ablation.hpp"
#include "model/local_light.hpp"
#include "model/sketch.hpp"
#include "solvers/window_solver.hpp"

namespace rpca {
namespace {

void repaint(Window& window, const Model& model, const BitMask& cells) {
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
  std::vector<Sample>& samples = window.samples();
  const int count = window.size();
  for (int j = count - 1; j >= 0; --j) {
    samples[j].vetted |= !outliers[j];
    if (!samples[j].vetted && j < count - kSamplesOnProbation) samples.erase(samples.begin() + j);
  }
}

Matrix row_medians(Matrix values) {
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const std::span<float> samples = values.values().subspan(row * values.cols(), values.cols());
    std::ranges::fill(samples, median_of(samples));
  }
  return values;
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

std::optional<Model> update_model(Window& window, const Model& last, const BitMask& adopted, const Settings& settings,
                                  const std::stop_token& stop) {
  const Layout& layout = last.full().layout();
  if (adopted.any()) repaint(window, last, adopted);

  const std::vector<bool> outliers =
      find_outliers(sketch(layout, addresses(window, false), Settings{}.sketch_pixels), stop);
  if (stop.stop_requested()) return std::nullopt;
  vet(window, outliers);

  const std::vector<const Sample*> samples = addresses(window, true);
  const bool local_light = light_is_local(settings, layout.format());
  const Matrix values = sketch(layout, samples, settings.sketch_pixels,
                               local_light ? find_lively_blocks(layout, samples) : std::vector<cv::Rect>{});
  const Matrix low_rank = uses("solver") ? window_low_rank(values, settings.method, stop) : row_medians(values);
  if (stop.stop_requested()) return std::nullopt;
  Factors factors = temporal_factors(low_rank, samples);
  std::vector<BitMask> glows;
  if (!local_light) {
    factors = brightness_only(std::move(factors));
    glows = find_glows(last.grid().layout(), samples);
  }
  std::vector<const Pyramid*> pictures(samples.size());
  std::ranges::transform(samples, pictures.begin(), [](const Sample* sample) { return &sample->picture; });
  // Objects were painted out of the samples, so no value is quite ignored: that lets the fit leave a wrong start.
  Model model{last, pictures, factors, {.cutoff = 30, .least_weight = 0.05F, .hidden = glows}, stop};
  if (stop.stop_requested()) return std::nullopt;

  auto solved = factors.of_sample.begin();
  for (Sample& sample : window.samples()) {
    sample.coefficients = sample.vetted ? *solved++ : carried_over(sample.coefficients, factors);
  }
  return model;
}

}  // namespace rpca
