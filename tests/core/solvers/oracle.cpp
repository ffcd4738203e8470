#include "oracle.hpp"

#include <Eigen/SVD>
#include <cmath>

namespace rpca::test {
namespace {

using Dense = Eigen::MatrixXd;
using Svd = Eigen::JacobiSVD<Dense, Eigen::HouseholderQRPreconditioner>;

Dense to_dense(const Matrix& matrix) {
  return Dense::NullaryExpr(matrix.rows(), matrix.cols(), [&](Eigen::Index i, Eigen::Index j) { return matrix(i, j); });
}

Matrix to_matrix(const Dense& dense) {
  Matrix matrix(dense.rows(), dense.cols());
  for (Eigen::Index i = 0; i < dense.size(); ++i)
    matrix(i % dense.rows(), i / dense.rows()) = static_cast<float>(dense(i));
  return matrix;
}

Dense product(const Dense& a, const Dense& b) { return a.lazyProduct(b); }

template <class Change>
Dense change_spectrum(const Dense& a, const Change& change) {
  const Svd svd{a, Eigen::ComputeThinU | Eigen::ComputeThinV};
  Dense left = svd.matrixU();
  for (int i = 0; i < left.cols(); ++i) left.col(i) *= change(svd.singularValues()(i), i);
  return product(left, svd.matrixV().transpose());
}

Dense inverse(const Dense& symmetric) {
  return change_spectrum(symmetric, [](double sigma, int) { return 1 / sigma; });
}

// The better of zero and the stationary point that is reached from sigma.
double shrink_value(double sigma, double weight, double p) {
  double x = sigma;
  for (int i = 0; i < 100 && x > 0; ++i) x = sigma - weight * p * std::pow(x, p - 1);
  return x > 0 && (x - sigma) * (x - sigma) / 2 + weight * std::pow(x, p) < sigma * sigma / 2 ? x : 0;
}

Dense shrink_spectrum(const Dense& a, double weight, double p = 1, int keep = 0) {
  return change_spectrum(a, [&](double sigma, int i) { return i < keep ? sigma : shrink_value(sigma, weight, p); });
}

Dense shrink(Dense a, double threshold) {
  for (double& value : std::span(a.data(), a.size()))
    value = std::copysign(std::max(std::abs(value) - threshold, 0.0), value);
  return a;
}

Dense shrink_columns(Dense a, double threshold) {
  for (int j = 0; j < a.cols(); ++j) a.col(j) *= std::max(1 - threshold / a.col(j).norm(), 0.0);
  return a;
}

// One iteration for each method. D is the low-rank part, S the graph, and the Y are multipliers.
struct Textbook {
  const SolverOptions& options;
  double scale;
  Dense x;
  double unit = 1 / std::sqrt(std::max(x.rows(), x.cols()));
  double lambda = *options.lambda * unit;
  double top = Svd{x}.singularValues()(0);
  double mu = 1.25 / top;
  Dense eye = Dense::Identity(x.cols(), x.cols());
  Dense d = Dense::Zero(x.rows(), x.cols());
  Dense e = d, other = d, y1 = d, y2 = d, y3 = d;
  Dense s = Dense::Zero(x.cols(), x.cols());
  Dense y4 = s;

  [[nodiscard]] Dense sparse_target() const { return x - d + y1 / mu; }
  [[nodiscard]] Dense low_rank_target() const { return x - e + y1 / mu; }

  [[nodiscard]] Dense shrink_around_mean() const {
    const Dense target = low_rank_target();
    const Dense mean = product(target, Dense::Constant(x.cols(), x.cols(), options.mean ? 1.0 / x.cols() : 0));
    return mean + shrink_spectrum(target - mean, *options.gamma / mu, options.p);
  }

  void pursuit() {
    e = shrink(sparse_target(), lambda / mu);
    const int keep = options.method == Method::kPssv ? options.rank : 0;
    d = options.method == Method::kRpom ? shrink_around_mean() : shrink_spectrum(low_rank_target(), 1 / mu, 1, keep);
  }

  void rpom() {
    d = shrink_around_mean();
    e = shrink_columns(sparse_target(), 1 / mu);
  }

  void arpca() {
    const Dense d1 = shrink_spectrum(d + y2 / mu, 1 / mu);
    e = shrink(sparse_target(), lambda / mu);
    const Dense e1 = shrink(d - product(d, s) + y3 / mu, options.lambda2 * options.lambda3 * unit / mu);
    const Dense s1 = shrink_spectrum(s + y4 / mu, options.lambda2 / mu);
    const Dense rest = eye - s;
    const Dense z = e1 - y3 / mu;
    d = product(low_rank_target() + d1 - y2 / mu + product(z, rest.transpose()),
                inverse(2 * eye + product(rest, rest.transpose())));
    const Dense gram = product(d.transpose(), d);
    s = product(inverse(gram + eye), gram + s1 - product(d.transpose(), z) - y4 / mu);
    y2 += mu * (d - d1);
    y3 += mu * (d - product(d, s) - e1);
    y4 += mu * (s - s1);
  }

  void rpcag() {
    const Dense weights = to_dense(options.graph);
    Dense laplacian = -weights;
    for (int j = 0; j < x.cols(); ++j) laplacian(j, j) += weights.col(j).sum();
    laplacian *= x.cols() / weights.sum();
    d = shrink_spectrum((low_rank_target() + other + y2 / mu) / 2, 1 / (2 * mu));
    e = shrink(sparse_target(), lambda / mu);
    other = product(d - y2 / mu, inverse(eye + 2 * *options.gamma / mu * laplacian));
    y2 += mu * (other - d);
  }

  void pcps() {
    const Dense side = to_dense(options.side) / scale;
    d = shrink_spectrum((low_rank_target() + side + other + y2 / mu) / 2, 1 / (2 * mu));
    e = shrink(sparse_target(), lambda / mu);
    other = shrink_spectrum(d - side - y2 / mu, options.kappa / mu);
    y2 += mu * (other + side - d);
  }

  void lrr() {
    const Dense j = shrink_spectrum(s + y4 / mu, 1 / mu);
    s = product(inverse(eye + product(x.transpose(), x)), product(x.transpose(), low_rank_target()) + j - y4 / mu);
    d = product(x, s);
    e = shrink_columns(sparse_target(), *options.lambda / mu);
    y4 += mu * (s - j);
  }
};

using Step = void (Textbook::*)();

Step step_for(const SolverOptions& options) {
  if (options.method == Method::kArpca) return &Textbook::arpca;
  if (options.method == Method::kRpcag) return &Textbook::rpcag;
  if (options.method == Method::kPcps) return &Textbook::pcps;
  if (options.method == Method::kLrr) return &Textbook::lrr;
  return options.method == Method::kRpom && options.loss == Loss::kColumns ? &Textbook::rpom : &Textbook::pursuit;
}

}  // namespace

Decomposition solve_plainly(const Matrix& data, const SolverOptions& options) {
  const double scale = options.normalize ? to_dense(data).norm() / std::sqrt(data.cols()) : 1;
  Textbook state{options, scale, to_dense(data) / scale};
  const Step step = step_for(options);
  if (step == &Textbook::pursuit)
    state.y1 = state.x / std::max(state.top, state.x.cwiseAbs().maxCoeff() / state.lambda);
  for (int i = 0; i < options.max_iterations; ++i) {
    (state.*step)();
    state.y1 += state.mu * (state.x - state.d - state.e);
    state.mu *= *options.rho;
  }
  Decomposition result;
  result.low_rank = to_matrix(state.d * scale);
  result.graph = to_matrix(state.s);
  return result;
}

}  // namespace rpca::test
