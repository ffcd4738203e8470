#include "detect/landmark.hpp"

#include <bit>
#include <numeric>

namespace rpca {
namespace {

constexpr int kSide = Landmark::kSide;
constexpr double kTiles = 90;
constexpr int kTriesAcrossTile = 4;
// The mean squared slope in the weaker direction, in levels an element.
constexpr float kLeastSlope = 1;
constexpr int kMostSteps = 6;
constexpr float kSettled = 0.03F;
constexpr float kFurthest = 3;
constexpr float kLeastCorrelation = 0.7F;

// The smaller eigenvalue of the slopes' moments.
float strength_of(const cv::Mat1b& picture, cv::Point corner) {
  int xx = 0;
  int xy = 0;
  int yy = 0;
  for (int y = corner.y; y < corner.y + kSide; ++y) {
    const std::uint8_t* row = picture[y] + corner.x;
    const std::uint8_t* above = picture[y - 1] + corner.x;
    const std::uint8_t* below = picture[y + 1] + corner.x;
    for (int x = 0; x < kSide; ++x) {
      const int across = row[x + 1] - row[x - 1];
      const int down = below[x] - above[x];
      xx += across * across;
      xy += across * down;
      yy += down * down;
    }
  }
  const double lean = (xx - yy) / 2.0;
  return static_cast<float>((xx + yy) / 2.0 - std::sqrt(lean * lean + 1.0 * xy * xy)) / (4 * kSide * kSide);
}

bool is_known(const cv::Mat1b& unknown, cv::Point corner) {
  if (unknown.empty()) return true;
  for (int y = corner.y - 1; y <= corner.y + kSide; ++y) {
    const std::uint8_t* row = unknown[y] + corner.x - 1;
    if (std::any_of(row, row + kSide + 2, std::identity{})) return false;
  }
  return true;
}

template <class Window>
float dot(const Window& a, const Window& b) {
  // Sums by column, which the compiler may vectorise without changing the result.
  std::array<float, kSide> sums{};
  for (std::size_t i = 0; i < a.size(); i += kSide) {
    for (std::size_t x = 0; x < kSide; ++x) sums[x] += a[i + x] * b[i + x];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

template <class Window>
void remove_mean(Window& window) {
  Window ones;
  ones.fill(1.0F / static_cast<float>(window.size()));
  const float mean = dot(window, ones);
  for (float& value : window) value -= mean;
}

// In three loops, of which the first and the last vectorise.
template <class Window>
void read_window(const cv::Mat1b& picture, cv::Point2f first, cv::Point2f right, cv::Point2f down, Window& window) {
  static_assert(std::has_single_bit(unsigned{kSide}));
  constexpr int kCount = kSide * kSide;
  const cv::Point2f last{static_cast<float>(picture.cols) - 1.001F, static_cast<float>(picture.rows) - 1.001F};
  const auto stride = static_cast<int>(picture.step);
  std::array<int, kCount> offsets;
  Window part_across;
  Window part_down;
  for (int i = 0; i < kCount; ++i) {
    const auto column = static_cast<float>(i & (kSide - 1));
    const auto row = static_cast<float>(i >> std::countr_zero(unsigned{kSide}));
    const float x = std::min(std::max(first.x + column * right.x + row * down.x, 0.0F), last.x);
    const float y = std::min(std::max(first.y + column * right.y + row * down.y, 0.0F), last.y);
    offsets[i] = static_cast<int>(y) * stride + static_cast<int>(x);
    part_across[i] = x - static_cast<float>(static_cast<int>(x));
    part_down[i] = y - static_cast<float>(static_cast<int>(y));
  }
  std::array<int, kCount> above;
  std::array<int, kCount> below;
  for (int i = 0; i < kCount; ++i) {
    const std::uint8_t* pair = picture.data + offsets[i];
    above[i] = pair[0] | pair[1] << 8;
    pair += stride;
    below[i] = pair[0] | pair[1] << 8;
  }
  for (int i = 0; i < kCount; ++i) {
    const auto between = [&](int pair) {
      return static_cast<float>(pair & 255) + part_across[i] * static_cast<float>((pair >> 8) - (pair & 255));
    };
    window[i] = between(above[i]) + part_down[i] * (between(below[i]) - between(above[i]));
  }
}

}  // namespace

Landmark::Landmark(const cv::Mat1b& reference, cv::Point corner)
    : centre_{cv::Point2d{corner} + cv::Point2d{kSide, kSide} / 2} {
  for (int i = 0; i < kSide * kSide; ++i) {
    const auto at = [&](int x, int y) {
      return static_cast<float>(reference(corner.y + i / kSide + y, corner.x + i % kSide + x));
    };
    values_[i] = at(0, 0);
    across_[i] = (at(1, 0) - at(-1, 0)) / 2;
    down_[i] = (at(0, 1) - at(0, -1)) / 2;
  }
  for (Window* window : {&values_, &across_, &down_}) remove_mean(*window);
  const float scale = 1 / std::sqrt(dot(values_, values_) + 1);
  for (Window* window : {&values_, &across_, &down_}) {
    for (float& value : *window) value *= scale;
  }
  // What a slope shares with the window itself, a change of contrast explains as well.
  for (Window* slopes : {&across_, &down_}) {
    const float shared = dot(*slopes, values_);
    for (std::size_t i = 0; i < values_.size(); ++i) (*slopes)[i] -= shared * values_[i];
  }
  const float mixed = dot(across_, down_);
  inverse_moments_ = cv::Matx22f{dot(across_, across_), mixed, mixed, dot(down_, down_)}.inv();
}

bool Landmark::is_in_view(cv::Size picture, const Homography& to_picture) const {
  constexpr double kReach = kSide / 2.0;
  return cv::Rect2d{kReach, kReach, picture.width - 2 * kReach, picture.height - 2 * kReach}.contains(
      to_picture(centre_));
}

// Lucas and Kanade's method, in its inverse compositional form.
std::optional<cv::Point2d> Landmark::find(const cv::Mat1b& picture, const Homography& to_picture) const {
  const cv::Point2d expected = to_picture(centre_);
  const cv::Point2f right = to_picture(centre_ + cv::Point2d{1, 0}) - expected;
  const cv::Point2f down = to_picture(centre_ + cv::Point2d{0, 1}) - expected;
  const cv::Point2f first = cv::Point2f{expected} - cv::Point2f{0.5F, 0.5F} - (kSide - 1) / 2.0F * (right + down);
  cv::Point2f moved;
  Window shown;
  for (int step = 0; step < kMostSteps && moved.dot(moved) < kFurthest * kFurthest; ++step) {
    read_window(picture, first + moved, right, down, shown);
    remove_mean(shown);
    const float scale = 1 / std::sqrt(dot(shown, shown) + 1);
    const cv::Vec2f error = inverse_moments_ * cv::Vec2f{dot(shown, across_), dot(shown, down_)} * scale;
    moved -= error[0] * right + error[1] * down;
    if (error.dot(error) > kSettled * kSettled && step + 1 < kMostSteps) continue;
    if (error.dot(error) > 1 || dot(shown, values_) * scale < kLeastCorrelation) break;
    return expected + cv::Point2d{moved};
  }
  return {};
}

std::vector<Landmark> pick_landmarks(const cv::Mat1b& reference, const cv::Mat1b& unknown) {
  const cv::Size room = reference.size() - cv::Size{kSide + 1, kSide + 1};
  std::vector<Landmark> landmarks;
  if (room.width <= 0 || room.height <= 0) return landmarks;
  const int tile = std::max(cvRound(std::sqrt(room.area() / kTiles)), kSide / 2);
  const int step = std::max(tile / kTriesAcrossTile, 2);
  for (int top = 0; top < room.height; top += tile) {
    for (int left = 0; left < room.width; left += tile) {
      std::optional<cv::Point> best;
      float strongest = kLeastSlope;
      for (int y = top; y < std::min(top + tile, room.height); y += step) {
        for (int x = left; x < std::min(left + tile, room.width); x += step) {
          const cv::Point corner{x + 1, y + 1};
          const float strength = strength_of(reference, corner);
          if (strength <= strongest || !is_known(unknown, corner)) continue;
          strongest = strength;
          best = corner;
        }
      }
      if (best) landmarks.emplace_back(reference, *best);
    }
  }
  return landmarks;
}

}  // namespace rpca
