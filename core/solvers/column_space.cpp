#include "solvers/column_space.hpp"

#include "linalg/products.hpp"
#include "linalg/spectrum.hpp"

namespace rpca::solvers {

ColumnSpace::ColumnSpace(const Problem& problem) : problem_{problem} {
  // Smaller singular values are the rounding of the data to floats.
  constexpr double kResolution = 2e-7;
  linalg::Spectrum spectrum{problem.tiling};
  spectrum.gather(problem.x, linalg::Precision::kDouble);
  spectrum.decompose(kResolution * problem.norm, 1);
  values_.assign(spectrum.values().begin(), spectrum.values().end());

  const Block<double>& vectors = spectrum.vectors();
  coordinates_.reset(problem.tiling.cols(), values_.size());
  back_.reset(values_.size(), vectors.rows());
  if (problem.tiling.wide()) {
    Block<float> basis;
    basis.assign(vectors);
    linalg::multiply(plain(problem.x.front().view()), basis.view(), coordinates_.view());
    back_.transpose(vectors);
  } else {
    coordinates_.fill([&](std::size_t i, std::size_t j) { return vectors(i, j) * values_[j]; });
    back_.fill([&](std::size_t i, std::size_t j) { return vectors(j, i) / values_[i]; });
  }
}

Tiles ColumnSpace::expand(const Tile& part) const {
  Tile product{part.rows(), back_.cols()};
  linalg::multiply(plain(part.view()), back_.view(), product.view());
  if (problem_.tiling.wide()) return {std::move(product)};
  // The product says how to mix the samples.
  Tiles tiles = problem_.tiling.zeros();
  problem_.tiling.for_each([&](std::size_t, std::size_t t) {
    linalg::multiply(plain(product.view()), problem_.x[t].view(), tiles[t].view());
  });
  return tiles;
}

Parts ColumnSpace::expand(const Tile& low_rank, const Tile& sparse, const SolverSummary& summary, Matrix graph) const {
  return {expand(low_rank), expand(sparse), std::move(graph), summary};
}

void shrink_columns(Tile& tile, double threshold) {
  for (std::size_t i = 0; i < tile.rows(); ++i) {
    const std::span<float> sample = tile.view().slice(i, 1).flat();
    const double length = std::sqrt(kernels::combine(1, sample.data(), 0, sample.data(), sample));
    const double share = length > threshold ? 1 - threshold / length : 0;
    kernels::combine(static_cast<float>(share), sample.data(), 0, sample.data(), sample);
  }
}

}  // namespace rpca::solvers
