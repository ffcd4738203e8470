#include "plate/glimpses.hpp"

#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "kernels/plate.hpp"
#include "linalg/quantile.hpp"
#include "plate/distance.hpp"
#include "video/cell_spreader.hpp"

namespace rpca {
namespace {

constexpr int kComponents = 3;
// How far, beyond its noise, a cell may have drifted when it is seen again.
constexpr int kDriftLevels = 3;

// What noise alone makes of `motion`: little of the frame need be still for this to hold.
int motion_of_noise(const cv::Mat1b& motion) {
  constexpr int kStep = 7;
  constexpr int kSpareLevels = 2;
  constexpr double kStillShare = 0.02;
  std::vector<float> some;
  for (int y = 0; y < motion.rows; y += kStep) {
    for (int x = 0; x < motion.cols; x += kStep) some.push_back(motion(y, x));
  }
  return static_cast<int>(quantile_of(some, kStillShare)) + kSpareLevels;
}

}  // namespace

void GlimpseCollector::start(ConstFrameView full, const Frame& grid) {
  const cv::Size cells = size_of(grid.format());
  levels_ = geometry_.full.levels();
  glimpses_ = {
      {Frame{geometry_.full.format(), full}, Frame{grid.format(), grid.view()}}, cv::Mat1s::zeros(cells), 0, {}};
  slot_colours_ = cv::Mat1b::zeros(cells.height * kernels::kTallySlots * kComponents, cells.width);
  slot_scores_ = cv::Mat1s::zeros(cells.height * kernels::kTallySlots, cells.width);
}

// Recorders repeat frames to fill their frame rate, and then everything seems still.
bool GlimpseCollector::is_repeat(const cv::Mat1b& motion) {
  constexpr double kSuddenCalm = 0.25;
  const double now = cv::sum(motion)[0];
  const bool repeat = now <= kSuddenCalm * last_motion_;
  last_motion_ = repeat ? last_motion_ * (1 - kSuddenCalm) : now;
  return repeat;
}

void GlimpseCollector::add(ConstFrameView full, const Frame& grid, const cv::Mat1b& motion) {
  if (is_repeat(motion)) return;
  if (glimpses_.frames == 0 || levels_ != geometry_.full.levels()) start(full, grid);
  ++glimpses_.frames;

  const int noise = motion_of_noise(motion);
  glimpses_.steadiness.learn(grid, motion, noise);
  const cv::Mat1b trust = glimpses_.steadiness.trust(grid);
  BitMask new_leaders{motion.size()};
  for_each_band(motion.rows, slot_colours_.total() / motion.rows, [&](int first, int end) {
    std::vector<std::uint8_t> leads = scratch_row(motion.cols);
    std::vector<std::uint8_t> no_colour(motion.cols, 128);
    kernels::TallyRow row{.most_motion = cv::saturate_cast<std::uint8_t>(noise),
                          .tolerance = cv::saturate_cast<std::uint8_t>(noise + kDriftLevels)};
    const FrameView leader = glimpses_.picture.grid.view();
    for (int y = first; y < end; ++y) {
      row.frame = components_of(grid, y);
      row.motion = motion[y];
      row.weight = trust[y];
      for (int at = y * kernels::kTallySlots; kernels::TallyRow::Slot & slot : row.slots) {
        for (int c = 0; c < kComponents; ++c) slot.colour[c] = slot_colours_[at * kComponents + c];
        slot.score = slot_scores_[at++];
      }
      row.leader = {{no_colour.data(), no_colour.data(), no_colour.data()}, glimpses_.scores[y]};
      for (int c = 0; c < geometry_.grid.plane_count(); ++c) row.leader.colour[c] = leader.row(c, y);
      kernels::plate().tally(row, motion.cols, leads.data());
      new_leaders.set_row(y, leads.data(), 1);
    }
  });

  const Layout& layout = geometry_.full;
  const FrameView kept = glimpses_.picture.full.view();
  for_rows_with_cells(layout, new_leaders, [&](int plane, int y, const std::uint8_t* set) {
    std::uint8_t* row = kept.row(plane, y);
    layout.kernels().select(set, full.row(plane, y), row, layout.plane(plane).elements, row);
  });
}

Glimpses GlimpseCollector::finish() && {
  slot_colours_.release();
  slot_scores_.release();
  return levels_ == geometry_.full.levels() ? std::move(glimpses_) : Glimpses{};
}

}  // namespace rpca
