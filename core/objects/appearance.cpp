#include "objects/appearance.hpp"

#include <algorithm>

namespace rpca {
namespace {

// A sample that is in the mask earns this much, and the rest of 1 by its colour, down to nothing at these levels.
constexpr float kForMask = 0.4F;
constexpr float kOtherColour = 50;
constexpr float kStrayCost = 0.15F;

}  // namespace

Appearance::Appearance(std::span<const Piece* const> pieces, cv::Point2f middle) {
  const cv::Point whole{middle};
  rounding_ = middle - cv::Point2f{whole};
  int area = 0;
  for (const Piece* piece : pieces) area += piece->blob.area;
  const std::int64_t samples = std::clamp(area / 3, kSamples / 2, kSamples);
  std::array<cv::Vec4i, 2> halves{};
  for (const Piece* piece : pieces) {
    const int share = static_cast<int>(samples * piece->blob.area / area);
    if (share == 0) continue;
    const Patch& patch = *piece->patch;
    const cv::Point to_offset = patch.area.tl() - whole;
    piece->sample(share, [&](cv::Point quad) {
      Sample& sample = samples_[count_++];
      sample.offset = quad + to_offset;
      for (int c = 0; c < kMaxPlanes; ++c) sample.colour[c] = patch.frame.row(c, quad.y)[quad.x];
      halves[sample.offset.y < 0 ? 0 : 1] += cv::Vec4i{sample.colour[0], sample.colour[1], sample.colour[2], 1};
    });
  }
  for (int half = 0; half < 2; ++half) {
    const cv::Vec4f sum = halves[half][3] > 0 ? halves[half] : halves[1 - half];
    for (int c = 0; c < kMaxPlanes; ++c) colours_[kMaxPlanes * half + c] = sum[c] / std::max(sum[3], 1.0F);
  }
}

float Appearance::fit(const Patch& patch, cv::Point middle) const {
  const cv::Rect inside{{}, patch.area.size()};
  int covered = 0;
  int unlike = 0;
  for (const Sample& sample : std::span{samples_}.first(count_)) {
    const cv::Point quad = middle + cv::Point{sample.offset};
    if (!inside.contains(quad) || !patch.mask.at(quad)) continue;
    const auto off = [&](int c) { return std::abs(patch.frame.row(c, quad.y)[quad.x] - sample.colour[c]); };
    ++covered;
    unlike += std::min(off(0) + 2 * (off(1) + off(2)), static_cast<int>(kOtherColour));
  }
  return (static_cast<float>(covered) - (1 - kForMask) * static_cast<float>(unlike) / kOtherColour) /
         static_cast<float>(std::max(count_, 1));
}

cv::Point2f Appearance::search(const Piece& piece, cv::Point2f expected, float reach) const {
  const cv::Point2f to_frame = cv::Point2f{piece.patch->area.tl()} + rounding_;
  const cv::Point2f start = expected - to_frame;
  cv::Point best{start};
  float best_score = -1;
  const auto try_place = [&](cv::Point place) {
    const cv::Point2f stray = (cv::Point2f{place} - start) / reach;
    const float cost = kStrayCost * stray.dot(stray);
    if (1 - cost <= best_score) return;
    if (const float score = fit(*piece.patch, place) - cost; score > best_score) {
      best_score = score;
      best = place;
    }
  };
  try_place(best);
  for (int step = cvRound(reach); step >= 1; step /= 2) {
    for (const cv::Point way : {cv::Point{step, 0}, cv::Point{0, step}}) {
      const cv::Point centre = best;
      try_place(centre - way);
      try_place(centre + way);
    }
  }
  return cv::Point2f{best} + to_frame;
}

float colour_distance(const Appearance::Colours& a, const Appearance::Colours& b) {
  float sum = 0;
  for (int i = 0; i < Appearance::Colours::channels; ++i) sum += std::abs(a[i] - b[i]) * (i % kMaxPlanes == 0 ? 1 : 2);
  return sum / 2;
}

}  // namespace rpca
