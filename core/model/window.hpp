#pragma once

#include <vector>

#include "rpca/settings.hpp"
#include "video/layout.hpp"

namespace rpca {

/// This many of the newest samples stay in the window even if an update finds them to be outliers.
inline constexpr int kSamplesOnProbation = 3;

struct Sample {
  double time = 0;
  Pyramid picture;
  Coefficients coefficients{1, 0, 0};  ///< its light in terms of the present model
  bool vetted = false;                 ///< whether an update found it to be no outlier
};

/// The frames that are solved together, in order of time. They start dense and thin out until they span `history`.
class Window {
 public:
  explicit Window(const Settings& settings) : capacity_{settings.window}, history_{settings.history} {}

  /// The time between samples once the window spans the history.
  [[nodiscard]] double spacing() const { return history_ / capacity_; }
  /// Whether no sample is nearer to `time` than `distance`.
  [[nodiscard]] bool has_gap(double time, double distance) const;

  /// A sample at `time`, for the caller to fill. In a full window it has the memory of the one that is missed least.
  Sample& add(const Geometry& geometry, double time);

  [[nodiscard]] std::vector<Sample>& samples() { return samples_; }
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
  [[nodiscard]] int size() const { return static_cast<int>(samples_.size()); }
  [[nodiscard]] int capacity() const { return capacity_; }

 private:
  int capacity_;
  double history_;
  std::vector<Sample> samples_;
};

}  // namespace rpca
