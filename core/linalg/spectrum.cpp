#include "linalg/spectrum.hpp"

#include <cmath>
#include <limits>

#include "linalg/products.hpp"

namespace rpca::linalg {
namespace {

// Generalised soft thresholding (Zuo et al. 2013): argmin over x >= 0 of (x - sigma)^2 / 2 + weight x^p.
// It is zero up to this sigma.
double cutoff(const SchattenPenalty& penalty) {
  const auto [weight, p, keep, eased_from] = penalty;
  if (p == 1 || weight == 0) return weight;
  const double knee = std::pow(2 * weight * (1 - p), 1 / (2 - p));
  return knee + weight * p * std::pow(knee, p - 1);
}

double remaining_share(double sigma, const SchattenPenalty& penalty) {
  const auto [weight, p, keep, eased_from] = penalty;
  if (p == 1) return 1 - weight / sigma;
  constexpr int kNewtonSteps = 5;
  double x = sigma;
  for (int i = 0; i < kNewtonSteps; ++i) {
    const double pull = weight * p * std::pow(x, p - 1);
    x -= (x + pull - sigma) / (1 + (p - 1) * pull / x);
  }
  return x / sigma;
}

}  // namespace

Spectrum::Spectrum(const Tiling& tiling)
    : tiling_{tiling},
      upright_{tiling.wide() ? Tiling{tiling.cols(), tiling.rows()} : tiling},
      turned_{tiling.wide() ? upright_.scratch() : Tiles{}},
      gram_{upright_.shares(), upright_.cols()} {}

void Spectrum::gather(std::size_t share, const Tile& tile, Precision precision) {
  if (!tiling_.wide()) {
    add_gram(tile.view(), gram_.part(share), precision);
    return;
  }
  upright_.for_each([&](std::size_t part, std::size_t piece) {
    const Rows<const float> samples = tile.view().slice(upright_.first_row(piece), upright_.rows_in(piece));
    turned_[part].fill([=](std::size_t i, std::size_t j) { return j < samples.rows ? samples(j, i) : 0; });
    add_gram(turned_[part].view(), gram_.part(part), precision);
  });
}

void Spectrum::gather(const Tiles& tiles, Precision precision) {
  tiling_.for_each([&](std::size_t share, std::size_t tile) { gather(share, tiles[tile], precision); });
}

void Spectrum::decompose(double floor, std::size_t at_least) {
  eigen_.compute(gram_.collect().view(), floor * floor, at_least);
  values_.clear();
  for (const double square : eigen_.values()) values_.push_back(std::sqrt(std::max(square, 0.0)));
}

double spectral_norm(const Tiling& tiling, const Tiles& tiles) {
  Spectrum spectrum{tiling};
  spectrum.gather(tiles, Precision::kSingle);
  spectrum.decompose(std::numeric_limits<double>::infinity(), 1);
  return spectrum.values().front();
}

Shrinkage::Shrinkage(const Tiling& tiling, bool centred)
    : wide_{tiling.wide()}, centred_{centred}, spectrum_{tiling}, scratch_(tiling.shares()) {
  if (!centred) return;
  for (Scratch& scratch : scratch_) {
    scratch.centred.reset(tiling.cols(), tiling.height());
    scratch.mean.reset(1, tiling.height());
  }
}

const Tile& Shrinkage::without_mean(std::size_t share, const Tile& tile) {
  Scratch& scratch = scratch_[share];
  const float weight = 1.0F / static_cast<float>(tile.rows());
  multiply({&weight, 0, 0}, tile.view(), scratch.mean.view());
  for (std::size_t i = 0; i < tile.rows(); ++i) {
    kernels::combine(1, tile.view().row(i), -1, scratch.mean.data(), scratch.centred.view().slice(i, 1).flat());
  }
  return scratch.centred;
}

void Shrinkage::gather(std::size_t share, const Tile& tile) {
  spectrum_.gather(share, centred_ ? without_mean(share, tile) : tile, precision_);
}

void Shrinkage::prepare(const SchattenPenalty& penalty) {
  const double floor = cutoff(penalty);
  spectrum_.decompose(floor, penalty.knee > 0 ? remains_.size() : penalty.keep);
  const std::span<const double> values = spectrum_.values();
  const Block<double>& vectors = spectrum_.vectors();
  constexpr double kSingleRange = 2e-3;
  if (!values.empty() && floor < kSingleRange * values.front()) precision_ = Precision::kDouble;

  shares_.assign(values.size(), 1);
  for (std::size_t i = penalty.keep; i < shares_.size(); ++i) {
    SchattenPenalty own = penalty;
    if (i < remains_.size()) own.weight /= 1 + std::pow(remains_[i] / penalty.knee, 2);
    shares_[i] = penalty.knee > 0 && values[i] <= own.weight ? 0 : remaining_share(values[i], own);
  }
  remains_.clear();
  for (std::size_t i = 0; penalty.knee > 0 && i < shares_.size() && shares_[i] > 0; ++i) {
    remains_.push_back(shares_[i] * values[i]);
  }
  vectors_.assign(vectors);
  weighted_.reset(shares_.size(), vectors.rows());
  weighted_.fill([&](std::size_t i, std::size_t j) { return shares_[i] * vectors(j, i); });
  if (factored()) return;
  product_.reset(vectors.rows(), vectors.rows());
  multiply(plain(vectors_.view()), weighted_.view(), product_.view());
}

std::size_t Shrinkage::rank(double floor) const {
  std::size_t count = 0;
  while (count < shares_.size() && shares_[count] * spectrum_.values()[count] > floor) ++count;
  return count;
}

void Shrinkage::apply(std::size_t share, const Tile& tile, Tile& out) {
  const Rows<const float> in = (centred_ ? without_mean(share, tile) : tile).view();
  Block<float>& coordinates = scratch_[share].coordinates;
  if (factored() && wide_) {
    coordinates.reset(in.rows, shares_.size());
    multiply(plain(in), vectors_.view(), coordinates.view());
    multiply(plain(coordinates.view()), weighted_.view(), out.view());
  } else if (factored()) {
    coordinates.reset(shares_.size(), in.cols);
    multiply(transposed(vectors_.view()), in, coordinates.view());
    multiply(transposed(weighted_.view()), coordinates.view(), out.view());
  } else if (wide_) {
    multiply(plain(in), product_.view(), out.view());
  } else {
    multiply(plain(product_.view()), in, out.view());
  }
  const float one = 1;
  if (centred_) linalg::multiply({&one, 0, 0}, scratch_[share].mean.view(), out.view(), Update::kAdd);
}

void Shrinkage::shrink(const Tile& tile, const SchattenPenalty& penalty, Tile& out) {
  gather(0, tile);
  prepare(penalty);
  apply(0, tile, out);
}

}  // namespace rpca::linalg
