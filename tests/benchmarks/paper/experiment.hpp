#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "commands/decompose/frame_matrix.hpp"
#include "rpca/solver.hpp"

// The three experiments of Liu et al. (2019), and the solvers' speed. Each prints a table in Markdown.
namespace rpca::paper {

namespace fs = std::filesystem;

void run_backgrounds(const fs::path& data, const fs::path& out);
void run_denoising(const fs::path& data);
void run_clustering(const fs::path& data);
[[nodiscard]] std::unique_ptr<cli::Command> speed_command();

/// One row of a table.
struct Contender {
  std::string name;
  SolverOptions options;
};

/// Every method but ARPCA, with its defaults and PSSV's `rank`.
[[nodiscard]] std::vector<Contender> baselines(int rank);
[[nodiscard]] SolverOptions arpca(double lambda, double lambda2, double lambda3, bool normalize);

/// Throws if the solver does not converge, or after Ctrl-C.
[[nodiscard]] Decomposition converge(const Matrix& data, const SolverOptions& options);

/// Shares the values.
[[nodiscard]] cv::Mat1f as_mat(const Matrix& matrix);
[[nodiscard]] Matrix to_matrix(const cv::Mat1f& mat);

/// Sets a share of the values to 0 or 1.
[[nodiscard]] Matrix salt_and_pepper(const Matrix& clean, double share, int seed);

[[nodiscard]] cli::FrameMatrix read_clip(const fs::path& data, const std::string& name,
                                         const cli::FrameChoice& options);

inline constexpr int kPinesSide = 145;
/// The simulated Indian Pines cube, with each band stretched to 0..1.
[[nodiscard]] Matrix read_pines(const fs::path& data);

void print_row(const std::vector<std::string>& cells);
void print_head(const std::string& title, const std::vector<std::string>& cells);

}  // namespace rpca::paper
