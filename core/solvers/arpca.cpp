// Adaptive robust PCA (Liu, Gao, Gao, Shao and Han 2019):
//   min |D|_* + lambda |E|_1 + lambda2 (lambda3 |D - DS|_1 + |S|_*) with X = D + E.
// It departs from the printed algorithm in three ways. Equation 10 shrinks by 1 / mu, as the Lagrangian demands. The
// data is normalised, because |S|_* does not scale with it. And mu starts from the data's spectral norm.

#include "linalg/products.hpp"
#include "solvers/consensus.hpp"

namespace rpca::solvers {
namespace {

using linalg::identity;
using linalg::plain;
using linalg::transposed;

// The terms in S. Tiles are transposed, so a factor that stands right of D in the paper is transposed on the left here.
class LearnedGraph {
 public:
  explicit LearnedGraph(const Problem& problem)
      : n_{problem.tiling.cols()},
        graph_weight_{problem.options.lambda2},
        misfit_weight_{problem.options.lambda2 * problem.options.lambda3 * problem.l1_unit()},
        z_{problem.tiling.zeros()},
        gram_{problem.tiling.shares(), n_},
        cross_{problem.tiling.shares(), n_},
        shrinkage_{Tiling{n_, n_}} {
    for (Block<float>* block : {&graph_, &rest_, &multiplier_, &target_, &shrunk_, &system_}) block->reset(n_, n_);
    rest_.fill(identity);
  }

  // Step 4, and the inverse in equation 15.
  void prepare(Penalty penalty) {
    penalty_ = penalty;
    kernels::combine(1, graph_.data(), 1, multiplier_.data(), target_.flat());
    shrinkage_.shrink(target_, {.weight = graph_weight_ / penalty.mu}, shrunk_);
    work_.reset(n_, n_);
    linalg::add_gram(rest_.view(), work_.view(), linalg::Precision::kSingle);
    system_.fill(
        [&](std::size_t i, std::size_t j) { return work_(std::max(i, j), std::min(i, j)) + 2 * identity(i, j); });
    inverse_.reset(n_, n_);
    for (std::size_t i = 0; i < n_; ++i) inverse_(i, i) = 1;
    linalg::solve_positive(system_.view(), inverse_.view());
  }

  // Steps 3 and 5. The update of Y3 needs the new S, so it is made here, an iteration late.
  void compromise(const Consensus::Round& round, linalg::Precision precision) {
    Tile& z = z_[round.tile];
    linalg::multiply(transposed(rest_.view()), round.low_rank.view(), round.next.view());
    kernels::misfit_step(round.next.data(), penalty_.threshold(misfit_weight_), last_decay_, z.flat());
    linalg::multiply(plain(rest_.view()), z.view(), round.wishes.view(), linalg::Update::kAdd);
    linalg::multiply(plain(inverse_.view()), round.wishes.view(), round.next.view());
    linalg::add_gram(round.next.view(), gram_.part(round.share), precision);
    linalg::add_row_products(round.next.view(), z.view(), cross_.part(round.share));
  }

  // Step 6, as I - S = inverse(D'D + I) (I - S1 + Y4 / mu + D'Z). Returns the gap between S and S1.
  double update() {
    Block<double>& gram = gram_.collect();
    Block<double>& rest = cross_.collect();
    linalg::mirror(gram.view());
    for (std::size_t i = 0; i < n_; ++i) gram(i, i) += 1;
    rest.fill(
        [&](std::size_t i, std::size_t j) { return rest(i, j) + identity(i, j) - shrunk_(i, j) + multiplier_(i, j); });
    linalg::solve_positive(gram.view(), rest.view());
    rest_.fill([&](std::size_t i, std::size_t j) { return rest(i, j); });
    graph_.fill([&](std::size_t i, std::size_t j) { return identity(i, j) - rest(i, j); });

    const double gap = kernels::combine(1, graph_.data(), -1, shrunk_.data(), target_.flat());
    last_decay_ = penalty_.decay();
    kernels::combine(last_decay_, multiplier_.data(), last_decay_, target_.data(), multiplier_.flat());
    return std::sqrt(gap / static_cast<double>(n_));
  }

  [[nodiscard]] const Block<float>& graph() const { return graph_; }

 private:
  std::size_t n_;
  double graph_weight_;
  double misfit_weight_;
  Penalty penalty_;
  float last_decay_ = 1;
  Tiles z_;  // E1 - Y3 / mu
  linalg::TileSum gram_;
  linalg::TileSum cross_;
  linalg::Shrinkage shrinkage_;
  Block<float> graph_;       // S
  Block<float> rest_;        // I - S
  Block<float> multiplier_;  // Y4 / mu
  Block<float> target_;
  Block<float> shrunk_;  // S1
  Block<float> system_;
  Block<float> inverse_;
  Block<double> work_;
};

}  // namespace

Parts solve_arpca(const Problem& problem) {
  Consensus consensus{problem, 3.5};
  LearnedGraph graph{problem};
  const double top = consensus.spectral_norm();
  // The rounding in D'D has to stay small beside the I that is added to it.
  const bool large = top > 100;
  const SolverSummary summary = iterate(problem.options, first_penalty(top), {1.1, 3e-4}, [&](Penalty penalty) {
    graph.prepare(penalty);
    StepResult result = consensus.step(penalty, [&](const Consensus::Round& round) {
      graph.compromise(round, large ? linalg::Precision::kDouble : consensus.precision());
    });
    result.gap = std::max(result.gap, graph.update());
    return result;
  });
  return consensus.finish(summary, to_matrix(graph.graph()));
}

}  // namespace rpca::solvers
