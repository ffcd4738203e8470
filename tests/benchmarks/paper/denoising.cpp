// Section 4.2: salt and pepper noise on the Indian Pines cube.

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "experiment.hpp"

namespace rpca::paper {
namespace {

// Wang, Bovik, Sheikh and Simoncelli (2004), for values in 0..1.
double ssim(const cv::Mat1d& a, const cv::Mat1d& b) {
  constexpr double kC1 = 0.01 * 0.01;
  constexpr double kC2 = 0.03 * 0.03;
  const auto local = [](const cv::Mat1d& picture) {
    cv::Mat1d mean;
    cv::GaussianBlur(picture, mean, {11, 11}, 1.5);
    return mean;
  };
  const cv::Mat1d mean_a = local(a);
  const cv::Mat1d mean_b = local(b);
  const cv::Mat1d products = mean_a.mul(mean_b);
  const cv::Mat1d squares = mean_a.mul(mean_a) + mean_b.mul(mean_b);
  const cv::Mat1d above = (2 * products + kC1).mul(2 * (local(a.mul(b)) - products) + kC2);
  const cv::Mat1d below = (squares + kC1).mul(local(a.mul(a) + b.mul(b)) - squares + kC2);
  return cv::mean(above / below)[0];
}

// A mean of decibels hides a few bad bands, so the worst is shown too.
std::string scores(const Matrix& found, const Matrix& truth) {
  const cv::Mat a = as_mat(found).t();
  const cv::Mat b = as_mat(truth).t();
  double psnr_sum = 0;
  double ssim_sum = 0;
  double worst = std::numeric_limits<double>::infinity();
  for (int band = 0; band < a.rows; ++band) {
    const double psnr = cv::PSNR(a.row(band), b.row(band), 1);
    psnr_sum += psnr;
    worst = std::min(worst, psnr);
    ssim_sum += ssim(a.row(band).reshape(1, kPinesSide), b.row(band).reshape(1, kPinesSide));
  }
  return fmt::format("{:.1f} ({:.0f}) / {:.2f}", psnr_sum / a.rows, worst, 100 * ssim_sum / a.rows);
}

}  // namespace

void run_denoising(const fs::path& data) {
  const Matrix clean = read_pines(data);
  const auto run_row = [&](const std::string& name, const std::function<SolverOptions(double)>& options) {
    std::vector<std::string> row{name};
    for (const double share : {0.1, 0.2, 0.3, 0.4}) {
      const Matrix found = converge(salt_and_pepper(clean, share, 1), options(share)).low_rank;
      row.push_back(scores(found, clean));
    }
    print_row(row);
  };

  // The cube is made of this many spectra.
  constexpr int kRank = 17;
  std::vector<Contender> contenders = baselines(kRank);
  contenders.push_back({"rpca + 4 refits", contenders.front().options});
  contenders.back().options.refits = 4;
  contenders.push_back({"arpca", arpca(1.5, 1, 0.8, false)});
  contenders.push_back({"arpca + 4 refits", contenders.back().options});
  contenders.back().options.refits = 4;

  print_head("Indian Pines: mean PSNR in dB (worst band) / mean SSIM in %", {"Noise", "10%", "20%", "30%", "40%"});
  for (const Contender& contender : contenders) run_row(contender.name, [&](double) { return contender.options; });
  // Near 1 / sqrt(share) the noise itself becomes cheaper as a part of D than as a part of E.
  run_row("arpca, lambda by noise", [](double share) { return arpca(0.9 / std::sqrt(share), 1, 0.8, false); });
}

}  // namespace rpca::paper
