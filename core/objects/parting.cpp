#include "objects/parting.hpp"

#include <algorithm>
#include <numeric>

namespace rpca {
namespace {

constexpr int kLeastPairHeight = 16;
// Each of the two is this share of the whole height, and this many times as high as wide.
constexpr float kBodyHeight = 0.6F;
constexpr float kUpright = 1.3F;
// What joins them is at most this share of the lower one.
constexpr float kGapHeight = 0.55F;
constexpr float kPartingSeconds = 0.45F;
// As a share of their height.
constexpr float kGapTravel = 0.12F;

std::optional<int> find_gap(std::span<const Piece* const> pieces, cv::Rect box) {
  const auto height = static_cast<float>(box.height);
  if (box.height < kLeastPairHeight || box.width > 2 * box.height) return {};
  std::vector<int> heights(box.width + 1);
  for (const Piece* piece : pieces) {
    const int left = piece->patch->area.x - box.x;
    for (const Regions::Run& run : piece->runs) {
      ++heights[left + run.first];
      --heights[left + run.end];
    }
  }
  std::partial_sum(heights.begin(), heights.end(), heights.begin());
  const auto is_body = [&](int quads) { return static_cast<float>(quads) >= kBodyHeight * height; };
  const auto first = std::ranges::find_if(heights, is_body);
  if (first == heights.end()) return {};
  const auto end = std::find_if(heights.rbegin(), heights.rend(), is_body).base();
  const auto gap = std::min_element(first, end);
  if (gap == first) return {};
  const auto lower = static_cast<float>(std::min(*std::max_element(first, gap), *std::max_element(gap, end)));
  const int column = static_cast<int>(gap - heights.begin());
  const auto wider = static_cast<float>(std::max(column, box.width - column));
  if (static_cast<float>(*gap) > kGapHeight * lower || height < kUpright * wider) return {};
  return box.x + column;
}

}  // namespace

std::optional<int> Parting::update(std::span<const Piece* const> pieces, cv::Rect box, float seconds) {
  const std::optional<int> gap = find_gap(pieces, box);
  if (!gap) {
    seconds_ = std::max(seconds_ - seconds, 0.0F);
    return {};
  }
  if (seconds_ == 0) first_column_ = *gap;
  seconds_ = std::min(seconds_ + seconds, 2 * kPartingSeconds);
  const auto gone = static_cast<float>(std::abs(*gap - first_column_));
  return seconds_ >= kPartingSeconds && gone >= kGapTravel * static_cast<float>(box.height) ? gap : std::nullopt;
}

Slice::Slice(std::span<const Piece* const> pieces, cv::Range columns) {
  for (const Piece* whole : pieces) {
    const cv::Point corner = whole->patch->area.tl();
    std::vector<Regions::Run>& runs = runs_.emplace_back();
    Blob blob{.box = {}, .proven = true};
    for (Regions::Run run : whole->runs) {
      run.first = std::max(run.first, columns.start - corner.x);
      run.end = std::min(run.end, columns.end - corner.x);
      if (run.first >= run.end) continue;
      runs.push_back(run);
      const cv::Rect row = cv::Rect{run.first, run.y, run.end - run.first, 1} + corner;
      blob.box |= row;
      blob.area += row.width;
      blob.centroid += middle_of(row) * row.width;
    }
    if (runs.empty()) continue;
    blob.centroid /= blob.area;
    pieces_.push_back({blob, whole->patch, runs, whole->noise, whole->stirred});
  }
  for (const Piece& piece : pieces_) pointers_.push_back(&piece);
}

}  // namespace rpca
