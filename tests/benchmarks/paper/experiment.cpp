#include "experiment.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "cli/signals.hpp"
#include "commands/decompose/npy_file.hpp"

namespace rpca::paper {

std::vector<Contender> baselines(int rank) {
  std::vector<Contender> all;
  const auto add = [&](std::string name, Method method) -> SolverOptions& {
    all.push_back({std::move(name), {}});
    all.back().options.method = method;
    return all.back().options;
  };
  add("rpca", Method::kRpca);
  add("rpcag", Method::kRpcag);
  add(fmt::format("pssv, rank {}", rank), Method::kPssv).rank = rank;
  add("pcps", Method::kPcps);
  add("lrr", Method::kLrr);
  add("rpom", Method::kRpom);
  add("rpom, elements", Method::kRpom).loss = Loss::kElements;
  return all;
}

SolverOptions arpca(double lambda, double lambda2, double lambda3, bool normalize) {
  SolverOptions options;
  options.lambda = lambda;
  options.lambda2 = lambda2;
  options.lambda3 = lambda3;
  options.normalize = normalize;
  return options;
}

Decomposition converge(const Matrix& data, const SolverOptions& options) {
  if (cli::stop_requested()) throw cli::Interrupted("interrupted");
  Decomposition result = solve(data, options);
  if (result.summary.reason != StopReason::kConverged) throw std::runtime_error("a solver did not converge");
  return result;
}

cv::Mat1f as_mat(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), const_cast<float*>(matrix.values().data())};
}

Matrix to_matrix(const cv::Mat1f& mat) {
  Matrix matrix(mat.rows, mat.cols);
  mat.copyTo(as_mat(matrix));
  return matrix;
}

Matrix salt_and_pepper(const Matrix& clean, double share, int seed) {
  Matrix noisy = clean;
  cv::Mat1f chance{as_mat(clean).size()};
  cv::RNG(seed).fill(chance, cv::RNG::UNIFORM, 0, 1);
  as_mat(noisy).setTo(0, chance < share);
  as_mat(noisy).setTo(1, chance < share / 2);
  return noisy;
}

cli::FrameMatrix read_clip(const fs::path& data, const std::string& name, const cli::FrameChoice& options) {
  return {*io::open_reader({.location = data / "clips" / name / "input.mkv"}), options, {}};
}

Matrix read_pines(const fs::path& data) {
  const Matrix spectra = cli::NpyFile{data / "matrices/indian-pines-simulated-spectra.npy"}.read(1);
  const Matrix classes = cli::NpyFile{data / "matrices/indian-pines-simulated-map.npy"}.read({});
  for (int band = 0; band < as_mat(spectra).cols; ++band) {
    cv::normalize(as_mat(spectra).col(band), as_mat(spectra).col(band), 0, 1, cv::NORM_MINMAX);
  }
  Matrix cube{classes.rows(), spectra.cols()};
  for (int pixel = 0; pixel < as_mat(cube).rows; ++pixel) {
    as_mat(spectra).row(static_cast<int>(classes(pixel, 0))).copyTo(as_mat(cube).row(pixel));
  }
  return cube;
}

void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) fmt::print("| {} ", cell);
  fmt::print("|\n");
  std::fflush(stdout);
}

void print_head(const std::string& title, const std::vector<std::string>& cells) {
  fmt::print("\n{}\n\n", title);
  print_row(cells);
  print_row(std::vector<std::string>(cells.size(), "---"));
}

}  // namespace rpca::paper
