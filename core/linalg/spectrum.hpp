#pragma once

#include <span>
#include <vector>

#include "linalg/symmetric_eigen.hpp"
#include "linalg/tiles.hpp"

namespace rpca::linalg {

/// The leading singular values of a tiled matrix and the singular vectors of its shorter side, from that side's Gram
/// matrix. It is gathered tile by tile, in the same pass that makes the tiles.
class Spectrum {
 public:
  explicit Spectrum(const Tiling& tiling);

  void gather(std::size_t share, const Tile& tile, Precision precision);
  void gather(const Tiles& tiles, Precision precision);

  /// Decomposes what was gathered: all values above `floor`, and the `at_least` largest in any case.
  void decompose(double floor, std::size_t at_least);

  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] const Block<double>& vectors() const { return eigen_.vectors(); }

 private:
  Tiling tiling_;
  Tiling upright_;  // of the transpose, if the matrix is wide
  Tiles turned_;
  TileSum gram_;
  SymmetricEigen eigen_;
  std::vector<double> values_;
};

[[nodiscard]] double spectral_norm(const Tiling& tiling, const Tiles& tiles);

/// The penalty `weight * sum(sigma^p)` on all but the `keep` largest singular values.
struct SchattenPenalty {
  double weight = 0;
  double p = 1;
  std::size_t keep = 0;
  /// If above 0, the weight on a value that the last step left at x is divided by 1 + (x / knee)^2. Needs p = 1.
  double knee = 0;
};

/// The proximal step of a SchattenPenalty: gather() every tile, prepare(), then apply() to the same tiles.
class Shrinkage {
 public:
  /// If `centred`, each row's mean is left out of the penalty and passes unchanged.
  explicit Shrinkage(const Tiling& tiling, bool centred = false);

  void gather(std::size_t share, const Tile& tile);
  void prepare(const SchattenPenalty& penalty);
  void apply(std::size_t share, const Tile& tile, Tile& out);

  /// All three steps, for a matrix of one tile.
  void shrink(const Tile& tile, const SchattenPenalty& penalty, Tile& out);

  /// The number of singular values that remain above `floor`, not counting the mean.
  [[nodiscard]] std::size_t rank(double floor) const;
  /// A Gram matrix squares the condition number, so it is summed in double once small values decide the rank.
  [[nodiscard]] Precision precision() const { return precision_; }

 private:
  struct Scratch {
    Tile centred;
    Block<float> mean;
    Block<float> coordinates;
  };

  const Tile& without_mean(std::size_t share, const Tile& tile);
  [[nodiscard]] bool factored() const { return 2 * shares_.size() < vectors_.rows(); }

  bool wide_;
  bool centred_;
  Precision precision_ = Precision::kSingle;
  Spectrum spectrum_;
  std::vector<Scratch> scratch_;
  std::vector<double> shares_;   // of each singular value, that remains
  std::vector<double> remains_;  // of each singular value, after the last step
  Block<float> vectors_;
  Block<float> weighted_;  // the vectors as rows, each times its share
  Block<float> product_;   // of the two, when one product with it is less work than two with them
};

}  // namespace rpca::linalg
