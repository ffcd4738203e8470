#pragma once

#include "objects/step.hpp"

namespace rpca {

/// The second moments of an object about its centroid: the ellipse that it roughly fills.
struct Spread {
  [[nodiscard]] float determinant() const { return xx * yy - xy * xy; }
  /// A function that gives the squared length of an offset in standard deviations. A full ellipse ends at 4.
  [[nodiscard]] auto metric() const {
    return [a = yy / determinant(), b = -2 * xy / determinant(), c = xx / determinant()](cv::Point2f offset) {
      return (a * offset.x + b * offset.y) * offset.x + c * offset.y * offset.y;
    };
  }
  [[nodiscard]] cv::Point2f deviations() const { return {std::sqrt(xx), std::sqrt(yy)}; }
  /// The same ellipse, turned the way that `other` lies.
  [[nodiscard]] Spread turned_like(const Spread& other) const {
    const auto stretch = [](const Spread& of) { return length_of({(of.xx - of.yy) / 2, of.xy}); };
    constexpr float kRound = 1e-3F;
    const float scale = stretch(*this) / (stretch(other) + kRound);
    const float lean = scale * (other.xx - other.yy) / 2;
    return {(xx + yy) / 2 + lean, scale * other.xy, (xx + yy) / 2 - lean};
  }
  void blend(const Spread& other, float share) {
    xx += (other.xx - xx) * share;
    xy += (other.xy - xy) * share;
    yy += (other.yy - yy) * share;
  }

  float xx = 1;
  float xy = 0;
  float yy = 1;
};

/// Sums up weighted places, which should lie near 0.
class Moments {
 public:
  /// `width` quads in a row, with their middle `at`.
  void add(cv::Point2f at, float weight, float width = 1) {
    weight_ += weight;
    sum_ += weight * at;
    squares_.xx += weight * (at.x * at.x + width * width / 12);
    squares_.xy += weight * at.x * at.y;
    squares_.yy += weight * (at.y * at.y + 1.0F / 12);
  }

  [[nodiscard]] float weight() const { return weight_; }
  [[nodiscard]] cv::Point2f mean() const { return sum_ / weight_; }
  [[nodiscard]] Spread spread() const {
    const cv::Point2f at = mean();
    return {squares_.xx / weight_ - at.x * at.x, squares_.xy / weight_ - at.x * at.y,
            squares_.yy / weight_ - at.y * at.y};
  }

 private:
  float weight_ = 0;
  cv::Point2f sum_;
  Spread squares_{0, 0, 0};
};

}  // namespace rpca
