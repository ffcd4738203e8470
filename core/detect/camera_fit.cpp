#include "detect/camera_fit.hpp"

#include <Eigen/Cholesky>
#include <complex>

#include "linalg/quantile.hpp"

namespace rpca {
namespace {

constexpr int kDraws = 48;
constexpr int kRefits = 3;
constexpr double kUsualMisses = 4;
// How many sightings say that there is no turn or zoom, no stretch, and no tilt.
constexpr double kAgainstTurn = 0.03;
constexpr double kAgainstStretch = 0.3;
constexpr double kAgainstTilt = 0.3;

double squared_miss(const Homography& map, const Sighting& sighting) {
  const cv::Point2d miss = map(sighting.from) - sighting.to;
  return miss.dot(miss);
}

// RANSAC on pairs, with capped misses as its score. Its first try is no motion at all, which so wins a draw.
Homography draw_similarity(std::span<const Sighting> sightings, double tolerance) {
  const auto cost_of = [&](const Homography& map) {
    double cost = 0;
    for (const Sighting& sighting : sightings) cost += std::min(squared_miss(map, sighting), tolerance * tolerance);
    return cost;
  };
  const auto complex = [](cv::Point2d point) { return std::complex{point.x, point.y}; };
  Homography best;
  double least = cost_of(best);
  const double ample = tolerance * tolerance * static_cast<double>(sightings.size()) / 4;
  cv::RNG random{1};
  for (int draw = 0; draw < kDraws && least > ample; ++draw) {
    const Sighting& a = sightings[random(sightings.size())];
    const Sighting& b = sightings[random(sightings.size())];
    const bool apart = cv::norm(a.from - b.from) > 8 * tolerance;
    const std::complex<double> turn = apart ? complex(b.to - a.to) / complex(b.from - a.from) : 1;
    const std::complex shift = complex(a.to) - turn * complex(a.from);
    const Homography map{{turn.real(), -turn.imag(), shift.real(), turn.imag(), turn.real(), shift.imag(), 0, 0, 1}};
    if (const double cost = cost_of(map); cost < least) {
      least = cost;
      best = map;
    }
  }
  return best;
}

// Weighted least squares, in which a sighting counts less the further it is from `map`, and not at all past
// `tolerance`.
Homography fit_closely(std::span<const Sighting> sightings, const Homography& map, cv::Rect2d extent,
                       double tolerance) {
  const double unit = std::max(extent.width, extent.height) / 2;
  const Homography normal = Homography::scale(1 / unit, 1 / unit) * Homography::shift(-(extent.tl() + extent.br()) / 2);

  // Two values each for shift, for zoom and turn, for stretch, and for tilt.
  using Values = Eigen::Vector<double, 8>;
  const Values priors{1e-6,         1e-6,        kAgainstTurn, kAgainstTurn, kAgainstStretch, kAgainstStretch,
                      kAgainstTilt, kAgainstTilt};
  Eigen::Matrix<double, 8, 8> moments = priors.asDiagonal();
  Values sums = Values::Zero();
  for (const Sighting& sighting : sightings) {
    const double closeness = std::max(1 - squared_miss(map, sighting) / (tolerance * tolerance), 0.0);
    const auto [x, y] = normal(sighting.from);
    const auto [u, v] = normal(sighting.to);
    const Values across{1, 0, x, -y, x, y, -x * u, -y * u};
    const Values down{0, 1, y, x, -y, x, -x * v, -y * v};
    moments += closeness * closeness * (across * across.transpose() + down * down.transpose());
    sums += closeness * closeness * (across * (u - x) + down * (v - y));
  }
  const Values p = moments.ldlt().solve(sums);
  const Homography fit{{1 + p[2] + p[4], p[5] - p[3], p[0], p[5] + p[3], 1 + p[2] - p[4], p[1], p[6], p[7], 1}};
  return normal.inverse() * fit * normal;
}

}  // namespace

CameraFit fit_camera(std::span<const Sighting> sightings, cv::Rect2d view, double tolerance) {
  CameraFit fit;
  if (sightings.empty()) return fit;
  fit.map = draw_similarity(sightings, tolerance);
  double reach = 2 * tolerance;
  for (int round = 0; round < kRefits; ++round) {
    fit.map = fit_closely(sightings, fit.map, view, reach);
    // Where most agree closely, one that an object has pulled a little aside should not count.
    std::vector<float> misses{0};
    for (const Sighting& sighting : sightings) {
      if (const double miss = std::sqrt(squared_miss(fit.map, sighting)); miss < reach)
        misses.push_back(static_cast<float>(miss));
    }
    reach = std::clamp(kUsualMisses * median_of(misses), tolerance / 4, 2 * tolerance);
  }
  std::ranges::copy_if(sightings, std::back_inserter(fit.agreeing), [&](const Sighting& sighting) {
    return squared_miss(fit.map, sighting) < tolerance * tolerance;
  });
  return fit;
}

}  // namespace rpca
