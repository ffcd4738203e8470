#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "video/homography.hpp"

namespace rpca {

/// A small window of a reference picture that has slopes in both directions, so that it can be found again.
class Landmark {
 public:
  static constexpr int kSide = 8;

  /// The window whose first element is at `corner`, which keeps one element from the edges.
  Landmark(const cv::Mat1b& reference, cv::Point corner);

  [[nodiscard]] cv::Point2d centre() const { return centre_; }

  /// Where `picture` shows it, if that is within two elements or so of where `to_picture` puts it, in any light.
  [[nodiscard]] std::optional<cv::Point2d> find(const cv::Mat1b& picture, const Homography& to_picture) const;
  /// Whether `to_picture` puts all of it inside a picture.
  [[nodiscard]] bool is_in_view(cv::Size picture, const Homography& to_picture) const;

 private:
  using Window = std::array<float, kSide * kSide>;

  cv::Point2d centre_;
  Window values_{};  // with a mean of 0 and a norm of 1
  Window across_{};
  Window down_{};
  cv::Matx22f inverse_moments_;
};

/// The best one in each of some dozens of tiles. None has an element that is not 0 in `unknown`, which may be empty.
[[nodiscard]] std::vector<Landmark> pick_landmarks(const cv::Mat1b& reference, const cv::Mat1b& unknown);

}  // namespace rpca
