// Section 4.3: clustering noisy ORL faces. The paper does not say how it clusters.

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "commands/decompose/npy_file.hpp"
#include "experiment.hpp"
#include "linalg/spectrum.hpp"

namespace rpca::paper {
namespace {

constexpr int kPeople = 40;
constexpr int kEach = 10;
constexpr int kRepeats = 3;

Matrix read_faces(const fs::path& data) {
  const cli::NpyFile file{data / "matrices/orl-faces.npy"};
  if (file.array().lengths() != std::vector<std::size_t>{kPeople * kEach, 112, 92})
    file.refuse("it must be 400x112x92");
  // Stacked as one tall picture, all faces are halved at once.
  cv::Mat1f small;
  cv::resize(as_mat(file.read({}, 1.0 / 255)).reshape(1, kPeople * kEach * 112), small, {}, 0.5, 0.5, cv::INTER_AREA);
  return to_matrix(small.reshape(1, kPeople * kEach).t());
}

// One row for each column of the matrix: its first `count` singular vectors, each times its value to the `power`.
cv::Mat1f coordinates(const Matrix& matrix, int count, double power) {
  const linalg::Tiling tiling{matrix.rows(), matrix.cols()};
  linalg::Spectrum spectrum{tiling};
  spectrum.gather(tiling.cut(matrix, 1), linalg::Precision::kDouble);
  spectrum.decompose(std::numeric_limits<double>::infinity(), count);
  cv::Mat1f rows(static_cast<int>(matrix.cols()), count);
  for (int i = 0; i < rows.rows; ++i) {
    for (int j = 0; j < count; ++j)
      rows(i, j) = static_cast<float>(spectrum.vectors()(i, j) * std::pow(spectrum.values()[j], power));
  }
  return rows;
}

cv::Mat1f unit_rows(const cv::Mat1f& rows) {
  for (int i = 0; i < rows.rows; ++i) cv::normalize(rows.row(i), rows.row(i));
  return rows;
}

// Ng, Jordan and Weiss (2001), on the affinity of Liu et al. (2013): a power of the cosine between samples, in
// coordinates that are weighed by the roots of the singular values.
cv::Mat1f spectral_coordinates(const Matrix& matrix) {
  const cv::Mat1f directions = unit_rows(coordinates(matrix, static_cast<int>(matrix.cols()), 0.5));
  cv::Mat1f affinity;
  cv::pow(cv::max(directions * directions.t(), 0), 4, affinity);
  cv::Mat1f weights;
  cv::reduce(affinity, weights, 1, cv::REDUCE_SUM);
  cv::pow(cv::max(weights, 1e-12), -0.5, weights);
  return unit_rows(coordinates(to_matrix(affinity.mul(weights * weights.t())), kPeople, 0));
}

// The most faces that a pairing of clusters with people can get right. A pairing is the best one when no cycle of
// exchanges gains anything, and Bellman and Ford's relaxation finds such a cycle.
int best_pairing(cv::Mat1i counts) {
  for (;;) {
    std::vector<int> gain(kPeople, 0);
    std::vector<int> from(kPeople, -1);
    int changed = -1;
    for (int round = 0; round < kPeople; ++round) {
      changed = -1;
      for (int edge = 0; edge < kPeople * kPeople; ++edge) {
        const auto [a, b] = std::div(edge, kPeople);
        if (gain[a] + counts(a, b) - counts(a, a) <= gain[b]) continue;
        gain[b] = gain[a] + counts(a, b) - counts(a, a);
        from[b] = a;
        changed = b;
      }
      if (changed < 0) return static_cast<int>(cv::trace(counts)[0]);
    }
    for (int step = 0; step < kPeople; ++step) changed = from[changed];
    const cv::Mat1i before = counts.clone();
    int place = changed;
    do {
      before.row(from[place]).copyTo(counts.row(place));
      place = from[place];
    } while (place != changed);
  }
}

// The tightest of ten runs of k-means is scored, so the labels have no say in which.
double clustering_error(const cv::Mat1f& points, int seed) {
  cv::setRNGSeed(seed);
  std::vector<int> clusters;
  cv::kmeans(points, kPeople, clusters, {cv::TermCriteria::COUNT, 100, 0}, 10, cv::KMEANS_PP_CENTERS);
  cv::Mat1i counts = cv::Mat1i::zeros(kPeople, kPeople);
  for (int face = 0; face < points.rows; ++face) ++counts(clusters[face], face / kEach);
  return 100 - 100.0 * best_pairing(counts) / points.rows;
}

std::string mean_and_deviation(const std::vector<double>& values) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(values, mean, deviation);
  return fmt::format("{:.1f} ± {:.1f}", mean[0], deviation[0] * std::sqrt(kRepeats / (kRepeats - 1.0)));
}

}  // namespace

void run_clustering(const fs::path& data) {
  const Matrix faces = read_faces(data);
  std::vector<Contender> contenders = baselines(kPeople);
  contenders.push_back({"arpca", arpca(0.8, 3.5, 1.5, false)});
  print_head(fmt::format("ORL: clustering error in %, over {} draws of the noise", kRepeats),
             {"Noise", "10%", "20%", "30%"});
  for (Contender& contender : contenders) {
    // Clusters do not change with the last digits.
    contender.options.tolerance = 1e-4;
    std::vector<std::string> direct{contender.name};
    std::vector<std::string> spectral{contender.name + " + spectral clustering"};
    for (const double share : {0.1, 0.2, 0.3}) {
      std::vector<double> direct_errors;
      std::vector<double> spectral_errors;
      for (int seed = 1; seed <= kRepeats; ++seed) {
        const Matrix found = converge(salt_and_pepper(faces, share, seed), contender.options).low_rank;
        direct_errors.push_back(clustering_error(coordinates(found, kPeople * kEach, 1), seed));
        spectral_errors.push_back(clustering_error(spectral_coordinates(found), seed));
      }
      direct.push_back(mean_and_deviation(direct_errors));
      spectral.push_back(mean_and_deviation(spectral_errors));
    }
    print_row(direct);
    print_row(spectral);
  }
}

}  // namespace rpca::paper
