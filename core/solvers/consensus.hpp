#pragma once

#include "linalg/spectrum.hpp"
#include "solvers/problem.hpp"

namespace rpca::solvers {

/// ADMM for |D|_* + lambda |X - D|_1 + a third term, as in Algorithm 1 of Liu et al. (2019): each term says what it
/// would like D to be, and D becomes the compromise. ARPCA, RPCAG and PCPS differ only in the third term.
/// An iteration is one pass over the tiles, which also gathers the Gram matrices for the next.
class Consensus {
 public:
  /// One tile at the moment of the compromise.
  struct Round {
    std::size_t share;
    std::size_t tile;
    const Tile& low_rank;  ///< as it was
    Tile& wishes;          ///< the sum of those of the first two terms; may be overwritten
    Tile& next;            ///< where the compromise goes
  };

  Consensus(const Problem& problem, double default_lambda);

  [[nodiscard]] double spectral_norm() const { return spectral_norm_; }
  [[nodiscard]] linalg::Precision precision() const { return shrinkage_.precision(); }

  StepResult step(Penalty penalty, const std::function<void(const Round&)>& compromise);

  /// Gives up the state.
  [[nodiscard]] Parts finish(const SolverSummary& summary, Matrix graph);

 private:
  const Problem& problem_;
  double lambda_;
  double spectral_norm_;
  Penalty last_;
  linalg::Shrinkage shrinkage_;
  Tiles low_rank_;
  Tiles sparse_multiplier_;
  Tiles low_rank_multiplier_;
  Tiles sparse_wish_;  // this and the rest are scratch
  Tiles low_rank_wish_;
  Tiles wishes_;
  Tiles next_;
};

}  // namespace rpca::solvers
