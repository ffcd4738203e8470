#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/matrix.hpp"
#include "rpca/method.hpp"

namespace rpca {

/// The most samples for arpca, rpcag and lrr, whose graphs have a value for each pair of samples, and the limit on
/// the shorter side of the matrix for every method. Time grows with the cube of either.
inline constexpr std::size_t kMaxSamples = 8192;

/// What rpom counts as an outlier.
enum class Loss : std::uint8_t {
  kColumns,   ///< whole samples: the l2,1 norm of the paper
  kElements,  ///< single values: the l1 norm, which suits video
};

enum class StopReason : std::uint8_t { kConverged, kIterationLimit, kInterrupted };

/// "converged", "iteration-limit" or "interrupted"
[[nodiscard]] RPCA_API std::string_view name(StopReason reason);

struct SolverProgress {
  int iteration = 0;
  int rank = 0;
  double gap = 0;  ///< the solver stops when this is below the tolerance
  double tolerance = 0;
};

/// docs/methods.md gives each method's model. An option left empty takes the method's own default.
struct SolverOptions {
  Method method = Method::kArpca;

  /// Weight of the sparse part, in units of 1 / sqrt(max(rows, columns)). More leaves more in the low-rank part.
  /// For lrr it weighs whole columns and has no unit.
  std::optional<double> lambda;
  double lambda2 = 1.5;         ///< arpca: weight of the graph
  double lambda3 = 3;           ///< arpca: weight of D - DS within that, in the units of lambda
  std::optional<double> gamma;  ///< rpom: weight of the Schatten norm; rpcag: of smoothness on the graph
  double p = 0.5;               ///< rpom: 1 is the nuclear norm, and less is nearer to the rank
  bool mean = true;             ///< rpom: fit a mean column that costs nothing
  Loss loss = Loss::kColumns;   ///< rpom
  int rank = 1;                 ///< pssv: singular values that cost nothing
  int neighbours = 5;           ///< rpcag: of each sample, in the default graph
  Matrix graph;                 ///< rpcag: weights between samples, none negative, in place of the default graph
  double kappa = 0.5;           ///< pcps: trust in the side information
  Matrix side;                  ///< pcps: a guess at the low-rank part, or one column of it; row medians by default

  /// Rounds of RPCA after the method, each trusting the values that the last found clean. Not in the papers. It gains
  /// much where the data is exactly of low rank apart from its outliers, and little where there is also noise.
  int refits = 0;

  /// Solve on data scaled to columns of unit length, so that one set of weights suits data of any scale.
  bool normalize = true;

  std::optional<double> rho;  ///< growth of the penalty: nearer to 1 is slower, and ends nearer to the optimum
  double tolerance = 1e-6;    ///< on the gap in the constraints, relative to the data
  int max_iterations = 1000;

  int threads = 0;  ///< 0 works in the caller's task arena. The result is the same for any number.
  std::function<void(const SolverProgress&)> progress;  ///< called after each iteration
  std::stop_token stop;                                 ///< heeded after each iteration
};

struct SolverSummary {
  StopReason reason = StopReason::kConverged;
  int iterations = 0;
  int rank = 0;  ///< not counting singular values below ten times the tolerance; a mean counts as one

  double sparsity = 0;  ///< the share of the sparse part's values that are not zero
  double residual = 0;  ///< |data - low rank - sparse| / |data|, in the Frobenius norm
  double seconds = 0;

  Method method = Method::kArpca;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t missing = 0;      ///< values that were NaN
  std::size_t empty_lines = 0;  ///< rows and columns that had no others, so that what fills them is a guess
};

/// In the shape and scale of the data.
struct Decomposition {
  Matrix low_rank;
  Matrix sparse;
  Matrix graph;                       ///< arpca: the learned S; lrr: Z; rpcag: the weights that it used
  std::vector<float> mean;            ///< rpom with a mean: the mean column, which low_rank includes
  std::vector<float> outlier_scores;  ///< rpom and lrr: the root mean square of each column of the sparse part
  SolverSummary summary;
};

/// About the most memory that solving takes, in bytes, with the data and the results.
[[nodiscard]] RPCA_API double solver_memory(std::size_t rows, std::size_t cols, const SolverOptions& options);

/// Throws std::invalid_argument naming the option, its value and the allowed range.
RPCA_API void validate(const SolverOptions& options);

/// Throws std::invalid_argument if a matrix of this shape is empty, past kMaxSamples or too large for the machine's
/// memory. Call it before loading a large input.
RPCA_API void check_size(std::size_t rows, std::size_t cols, const SolverOptions& options);

/// Splits `data`, with one sample in each column, into a low-rank and a sparse part.
/// NaN is a missing value: the low-rank part fills it in, and the sparse part is 0 there.
/// Running out of iterations or being stopped is a result. Bad input, such as infinity, throws
/// std::invalid_argument before any work.
[[nodiscard]] RPCA_API Decomposition solve(const Matrix& data, const SolverOptions& options = {});

}  // namespace rpca
