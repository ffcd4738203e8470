// Adaptive robust PCA (Liu, Gao, Gao, Shao and Han 2019):
//   min |D|_* + lambda |E|_1 + lambda2 (lambda3 |D - DS|_1 + |S|_*) with X = D + E.
// It departs from the printed algorithm in three ways. Equation 10 shrinks by 1 / mu, as the Lagrangian demands. The
// data is normalised, because |S|_* does not scale with it. And mu starts from the data's spectral norm.

#include <utility>

#include "linalg/products.hpp"
#include "parallel/tasks.hpp"
#include "solvers/consensus.hpp"

namespace rpca::solvers {
namespace {

using linalg::identity;
using linalg::plain;
using linalg::transposed;

// Step 6, as I - S = inverse(D'D + I) (B + D'Z), where B = I - S1 + Y4 / mu and Z = E1 - Y3 / mu.
class GraphFit {
 public:
  explicit GraphFit(const Tiling& tiling)
      : wide_{tiling.wide()},
        gram_{tiling.shares(), wide_ ? tiling.rows() : tiling.cols()},
        cross_{tiling.shares(), wide_ ? 0 : tiling.cols()} {}

  void gather(std::size_t share, const Tile& d, const Tile& z, linalg::Precision precision) {
    if (wide_) {
      d_.transpose(d);
      z_.transpose(z);
    } else {
      linalg::add_row_products(d.view(), z.view(), cross_.part(share));
    }
    linalg::add_gram(wide_ ? std::as_const(d_).view() : d.view(), gram_.part(share), precision);
  }

  // Replaces B by I - S.
  void solve(Block<float>& b) {
    Block<double>& gram = gram_.collect();
    linalg::mirror(gram.view());
    for (std::size_t i = 0; i < gram.rows(); ++i) gram(i, i) += 1;
    if (wide_) {
      // The same as B + D' inverse(D D' + I) (Z - D B), whose system is the smaller one.
      linalg::multiply(plain(d_.view()), b.view(), z_.view(), linalg::Update::kSubtract);
      right_.assign(z_);
      linalg::solve_positive(gram.view(), right_.view());
      z_.assign(right_);
      linalg::multiply(transposed(d_.view()), z_.view(), b.view(), linalg::Update::kAdd);
      return;
    }
    Block<double>& right = cross_.collect();
    right.fill([&](std::size_t i, std::size_t j) { return right(i, j) + b(i, j); });
    linalg::solve_positive(gram.view(), right.view());
    b.assign(right);
  }

 private:
  bool wide_;
  linalg::TileSum gram_;
  linalg::TileSum cross_;
  Block<float> d_;
  Block<float> z_;
  Block<double> right_;
};

// The terms in S. Tiles are transposed, so a factor that stands right of D in the paper is transposed on the left here.
class LearnedGraph {
 public:
  explicit LearnedGraph(const Problem& problem)
      : n_{problem.tiling.cols()},
        wide_{problem.tiling.wide()},
        graph_weight_{problem.options.lambda2},
        misfit_weight_{problem.options.lambda2 * problem.options.lambda3 * problem.l1_unit()},
        z_{problem.tiling.zeros()},
        fit_{problem.tiling},
        shrinkage_{Tiling{n_, n_}} {
    for (Block<float>* block : {&graph_, &rest_, &multiplier_, &target_, &shrunk_, &system_}) block->reset(n_, n_);
    rest_.fill(identity);
  }

  // Step 4.
  void shrink(Penalty penalty) {
    kernels::combine(1, graph_.data(), 1, multiplier_.data(), target_.flat());
    shrinkage_.shrink(target_, {.weight = graph_weight_ / penalty.mu}, shrunk_);
  }

  // The matrix that equation 15 divides by. With few rows, solving for them is less work than inverting it.
  void prepare(Penalty penalty) {
    penalty_ = penalty;
    square_.reset(n_, n_);
    linalg::add_gram(rest_.view(), square_.view(), linalg::Precision::kSingle);
    linalg::mirror(square_.view());
    system_.assign(square_);
    for (std::size_t i = 0; i < n_; ++i) system_(i, i) += 2;
    if (wide_) return;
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
    if (wide_) {
      linalg::solve_positive(system_.view(), round.wishes.view());
      std::swap(round.wishes, round.next);
    } else {
      linalg::multiply(plain(inverse_.view()), round.wishes.view(), round.next.view());
    }
    fit_.gather(round.share, round.next, z, precision);
  }

  // Step 6 and the update of Y4. Returns the gap between S and S1.
  double update() {
    kernels::combine(1, multiplier_.data(), -1, shrunk_.data(), rest_.flat());
    for (std::size_t i = 0; i < n_; ++i) rest_(i, i) += 1;
    fit_.solve(rest_);
    kernels::combine(-1, rest_.data(), 0, rest_.data(), graph_.flat());
    for (std::size_t i = 0; i < n_; ++i) graph_(i, i) += 1;

    const double gap = kernels::combine(1, graph_.data(), -1, shrunk_.data(), target_.flat());
    last_decay_ = penalty_.decay();
    kernels::combine(last_decay_, multiplier_.data(), last_decay_, target_.data(), multiplier_.flat());
    return std::sqrt(gap);
  }

  [[nodiscard]] const Block<float>& graph() const { return graph_; }

 private:
  std::size_t n_;
  bool wide_;
  double graph_weight_;
  double misfit_weight_;
  Penalty penalty_;
  float last_decay_ = 1;
  Tiles z_;
  GraphFit fit_;
  linalg::Shrinkage shrinkage_;
  Block<float> graph_;       // S
  Block<float> rest_;        // I - S
  Block<float> multiplier_;  // Y4 / mu
  Block<float> target_;
  Block<float> shrunk_;  // S1
  Block<double> square_;
  Block<float> system_;
  Block<float> inverse_;
};

}  // namespace

Parts solve_arpca(const Problem& problem) {
  Consensus consensus{problem, 3.5};
  LearnedGraph graph{problem};
  const std::size_t n = problem.tiling.cols();
  const double top = consensus.spectral_norm();
  // The rounding in D'D has to stay small beside the I that is added to it.
  const bool large = top > 100;
  const SolverSummary summary = iterate(problem.options, first_penalty(top), {1.1, 3e-4}, [&](Penalty penalty) {
    StepResult result;
    // Only step 6 needs step 4, whose eigenproblem is mostly serial, so it runs beside the pass over the data.
    share_out(2, 1, n * n * n, [&](std::size_t first, std::size_t count) {
      if (first + count == 2) graph.shrink(penalty);
      if (first > 0) return;
      graph.prepare(penalty);
      result = consensus.step(penalty, [&](const Consensus::Round& round) {
        graph.compromise(round, large ? linalg::Precision::kDouble : consensus.precision());
      });
    });
    // S has no scale, but the rounding in it grows with that of the data.
    result.gap = std::max(result.gap, graph.update() / std::max(problem.norm, std::sqrt(n)));
    return result;
  });
  return consensus.finish(summary, to_matrix(graph.graph()));
}

}  // namespace rpca::solvers
