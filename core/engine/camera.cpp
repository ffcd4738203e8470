#include "engine/camera.hpp"

#include "image/grid.hpp"

namespace rpca {
namespace {

// On each side, as a share of the frame. The model moves by whole blocks where it can, which blurs nothing.
constexpr double kMargin = 0.12;
constexpr int kWholeStep = 16;
// It is drawn anew when the view has been turned or zoomed so far that a corner is off by this share of the diagonal.
constexpr double kMostDistortion = 0.05;

// In seconds: how long a frame may have no place, or be mostly foreground, before that is said, and before the scene
// is given up. A bus takes some seconds to pass.
constexpr double kUnplacedToWarn = 0.2;
constexpr double kLongestUnplaced = 1;
constexpr double kFloodedToWarn = 2;
constexpr double kLongestFlood = 5;
// A model that has not yet been right for some seconds is not worth the wait.
constexpr double kSettledSeconds = 2;
constexpr double kLongestUnsettledFlood = 0.3;
constexpr double kAdriftSeconds = 10;
constexpr float kFloodedShare = 0.5F;

// Landmarks are picked anew from a changed model once the view has moved by this share of its width, or this is past.
constexpr double kReferenceShare = 0.03;
constexpr double kReferenceSeconds = 0.25;
constexpr double kSupportGain = 0.1;

// A camera is fixed again when this share of the landmarks has kept within this share of a cell for this long.
constexpr double kRestingShare = 0.4;
constexpr double kRestCells = 0.3;
constexpr double kParkingSeconds = 10;
// One that was fixed for this long has been turned if it soon is this share of the width away for a second.
constexpr double kLongFixed = 3;
constexpr double kTurnShare = 0.01;
constexpr double kTurnedSeconds = 1;
constexpr double kLongestTurn = 4;

int whole_steps(double pixels) { return kWholeStep * cvRound(pixels / kWholeStep); }

cv::Point margin_of(cv::Size frame) {
  return {whole_steps(kMargin * frame.width) + kWholeStep, whole_steps(kMargin * frame.height) + kWholeStep};
}

VideoFormat with_margin(VideoFormat format) {
  const cv::Point margin = margin_of(size_of(format));
  format.width += 2 * margin.x + format.width % 2;
  format.height += 2 * margin.y + format.height % 2;
  return format;
}

// The part of a frame that shows the scene. Black bars, and the dark lines at the edge of analogue video, move with it.
cv::Rect2d picture_in(const cv::Mat1b& grid, int black, int cell) {
  constexpr double kBarLevels = 6;
  constexpr double kDarkLine = 0.85;
  const auto lines_to_skip = [&](int count, const auto& line) {
    const auto light = [&](int i) { return cv::mean(line(i))[0] - black; };
    int bar = 0;
    while (bar < count / 2 && cv::norm(line(bar), cv::NORM_INF) <= black + kBarLevels) ++bar;
    if (bar + 2 >= count / 2) return 0;
    return bar + (light(bar + 1) < kDarkLine * light(bar + 2) ? 2 : light(bar) < kDarkLine * light(bar + 2) ? 1 : 0);
  };
  const cv::Point first{lines_to_skip(grid.cols, [&](int i) { return grid.col(i); }),
                        lines_to_skip(grid.rows, [&](int i) { return grid.row(i); })};
  const cv::Point end{grid.cols - lines_to_skip(grid.cols, [&](int i) { return grid.col(grid.cols - 1 - i); }),
                      grid.rows - lines_to_skip(grid.rows, [&](int i) { return grid.row(grid.rows - 1 - i); })};
  return cv::Rect{first * cell, end * cell};
}

cv::Point2d middle(cv::Size size) { return {size.width / 2.0, size.height / 2.0}; }

}  // namespace

Camera::Gear::Gear(const VideoFormat& format, int cell)
    : geometry{format}, reducer{geometry.full, cell}, grid{geometry.grid.format()}, warped{with_margin(format)} {}

cv::Size Camera::frame_size() const { return size_of(context_.format); }

bool Camera::is_adrift() const { return failed_at_ && now() - *failed_at_ < kAdriftSeconds; }

bool Camera::is_settled() const { return clear_seconds_ >= kSettledSeconds; }

bool Camera::reconsider(ConstFrameView frame, const Observation& seen) {
  const VideoFormat larger = with_margin(context_.format);
  if (std::max(larger.width, larger.height) > kMaxSide || size_of(larger).area() > kMaxPixels) return false;
  note(seen);
  const int cell = context_.geometry.full.cell();
  const std::optional<Homography> pose = watch_.update(seen, cell, now());
  if (!pose) {
    const bool is_lost =
        has_started_over_ ? seen.found.coverage >= kFloodedShare : !is_settled() && watch_.keeps_sliding(seen, now());
    if (!is_lost) return false;
    start_over(frame);
    return true;
  }
  home_ = now() - rest_since_ >= kLongFixed ? std::optional{to_scene_} : std::nullopt;
  set_off_at_ = at_home_until_ = placed_at_ = clear_at_ = rest_since_ = now();
  gear_ = std::make_unique<Gear>(context_.format, cell);
  gear_->picture =
      box_of(frame_size()) & picture_in(plane_of(seen.light.background), black_of(seen.view.grid.format()), cell);
  scene_.learner().disown(
      cells_under(gear_->picture, Homography::scale(1.0 / cell, 1.0 / cell), seen.view.unseen.size(), 0).invert());
  pose_ = pose;
  step_ = {};
  move_model(larger, Homography::shift(-margin_of(frame_size())));
  keep_in_model();
  return true;
}

void Camera::note(const Observation& seen) {
  const double in_view = 1.0 * frame_size().area() / size_of(context_.geometry.full.format()).area();
  if (seen.found.coverage < kFloodedShare * in_view) clear_at_ = now();
  if (clear_at_ == now()) clear_seconds_ += context_.clock.frame_time();
  if (moves() && now() - clear_at_ > (is_settled() ? kFloodedToWarn : kUnplacedToWarn)) failed_at_ = now();
  // A fixed camera's own scene changes come sooner, unless the picture never keeps still.
  if (!moves() && !seen.in_doubt()) clear_at_ = now();
  if (!moves() && now() - clear_at_ > kFloodedToWarn) failed_at_ = now();
  has_started_over_ = has_started_over_ && is_adrift();
}

std::optional<Alignment> Camera::align(ConstFrameView frame) {
  Gear& gear = *gear_;
  const Learner& learner = scene_.learner();
  const double moved = distance_between(*pose_, gear.pose_at_reference, frame_size()) / frame_size().width;
  const bool is_due = !gear.revision || moved > kReferenceShare || now() - gear.reference_time > kReferenceSeconds;
  if (is_due && std::exchange(gear.revision, learner.model().revision()) != learner.model().revision()) {
    gear.pose_at_reference = *pose_;
    gear.reference_time = now();
    gear.aligner.set_reference(plane_of(context_.analyser->light_meter.last().background), learner.unknown());
  }
  gear.geometry.full.set_levels(context_.geometry.full.levels());
  context_.workers.run([&] { gear.reducer(frame, gear.grid.view()); });
  const double cell = gear.geometry.full.cell();
  auto found =
      gear.aligner.align(plane_of(gear.grid), (*pose_ * Homography::shift(step_)).scaled(1 / cell), gear.usual_support);
  if (found) gear.usual_support += kSupportGain * (found->support - gear.usual_support);
  return found;
}

bool Camera::follow(ConstFrameView frame, bool is_damaged) {
  const std::optional<Alignment> found = align(frame);
  if (is_damaged) placed_at_ = clear_at_ = now();
  if (!found && is_damaged) return false;
  // What has come to fill the view bit by bit is an object, and the camera most likely points where it did.
  const bool is_covered = clear_at_ < placed_at_ && is_settled();
  if (now() - clear_at_ > (is_settled() ? kLongestFlood : kLongestUnsettledFlood) ||
      (!found && !is_covered && (has_started_over_ || now() - placed_at_ > kLongestUnplaced))) {
    start_over(frame);
    return true;
  }
  if (!found) {
    step_ = {};
    if (!is_covered && now() - placed_at_ > kUnplacedToWarn) failed_at_ = now();
    return is_covered;
  }
  const cv::Point2d centre = middle(frame_size());
  const double cell = context_.geometry.full.cell();
  step_ = (pose_->inverse() * found->map.scaled(cell))(centre)-centre;
  pose_ = found->map.scaled(cell);
  placed_at_ = now();
  // Judged at the landmarks: where there are none, as on water, a pose is a guess that never comes to rest.
  const bool rests = found->miss_of((to_scene_.inverse() * rest_).scaled(1 / cell), kRestingShare) < kRestCells;
  const cv::Mat1b background = plane_of(context_.analyser->light_meter.last().background);
  if (const auto better = anchor_.correct(background, scene_.learner().unknown(), to_scene_.scaled(1 / cell), now())) {
    to_scene_ = better->scaled(cell);
  }
  keep_in_model();
  mind_rest(rests);
  return true;
}

void Camera::keep_in_model() {
  const VideoFormat format = context_.geometry.full.format();
  const cv::Size frame = frame_size();
  const cv::Point2d offset = (*pose_)(middle(frame))-middle(frame);
  const cv::Point2d margin = margin_of(frame);
  const bool is_distorted =
      distance_between(*pose_, Homography::shift(offset), frame) > kMostDistortion * cv::norm(2 * middle(frame));
  const auto fits = [&](const Homography& pose) {
    const cv::Rect2d view = pose.bounds_of(box_of(frame));
    return view.x >= 0 && view.y >= 0 && view.br().x <= format.width && view.br().y <= format.height;
  };
  if (!is_distorted && fits(*pose_)) return;
  const cv::Point by{whole_steps(offset.x - margin.x), whole_steps(offset.y - margin.y)};
  const bool shifts = !is_distorted && fits(Homography::shift(-by) * *pose_);
  move_model(format, shifts ? Homography::shift(by) : *pose_ * Homography::shift(-margin));
}

void Camera::mind_rest(bool rests) {
  const Homography in_scene = to_scene_ * *pose_;
  if (home_ && distance_between(home_->inverse() * in_scene, {}, frame_size()) < kTurnShare * frame_size().width) {
    at_home_until_ = now();
  }
  if (home_ && now() - at_home_until_ >= kTurnedSeconds) news_.scene_change = true;
  if (news_.scene_change || at_home_until_ - set_off_at_ > kLongestTurn) home_.reset();

  if (!rests) {
    rest_ = in_scene;
    rest_since_ = now();
  }
  if (now() - rest_since_ < kParkingSeconds) return;
  move_model(context_.format, *pose_);
  pose_.reset();
  gear_.reset();
  watch_ = {};
}

void Camera::move_model(const VideoFormat& format, const Homography& new_to_old) {
  Learner& learner = scene_.learner();
  const Learner::Maturity maturity = learner.maturity();
  context_.workers.run([&] {
    atlas_.remember({learner.model().draw(context_.analyser->light_meter.last().lighting).full,
                     learner.history().lore(), learner.unknown(), to_scene_},
                    context_.geometry.full.cell());
  });
  scene_.resize(format);
  to_scene_ = to_scene_ * new_to_old;
  std::optional<Ground> ground;
  context_.workers.run([&] { ground = atlas_.recall(context_.geometry, to_scene_); });
  scene_.begin_on(std::move(*ground), maturity);

  const Homography old_to_new = new_to_old.inverse();
  pose_ = old_to_new * *pose_;
  news_.moved = old_to_new * news_.moved.value_or(Homography{});
  gear_->revision.reset();
}

void Camera::start_over(ConstFrameView frame) {
  const bool is_first = !has_started_over_;
  forget();
  scene_.start_over(frame);
  failed_at_ = now();
  has_started_over_ = news_.started_over = true;
  news_.scene_change = is_first;
}

void Camera::forget() {
  if (moves()) {
    scene_.resize(context_.format);
    news_.moved = Homography{};
  }
  pose_.reset();
  gear_.reset();
  watch_ = {};
  atlas_.clear();
  anchor_ = {};
  to_scene_ = {};
  rest_since_ = clear_at_ = now();
  clear_seconds_ = 0;
}

Registration& Camera::place(ConstFrameView frame, const BitMask& zones) {
  const Layout& layout = context_.geometry.full;
  const int cell = layout.cell();
  const cv::Size cells = size_of(context_.geometry.grid.format());
  const Homography to_cells = Homography::scale(1.0 / cell, 1.0 / cell) * *pose_;
  const auto under_frame = [&](double margin) { return cells_under(gear_->picture, to_cells, cells, margin); };

  constexpr int kRim = 3;
  const cv::Rect bounds = to_cells.bounds_of(box_of(frame_size()));
  const cv::Rect area{(bounds.tl() - cv::Point{kRim, kRim}) * cell, (bounds.br() + cv::Point{kRim, kRim}) * cell};
  gear_->warper.warp(context_.format, frame, pose_->inverse(), area & cv::Rect{{}, size_of(layout.format())},
                     gear_->warped.view(), Interpolation::kCubic);
  Registration& view = context_.analyser->stabiliser.accept(gear_->warped.view(), *pose_);

  const BitMask in_zones =
      zones.size().empty()
          ? view.unseen.blank()
          : warp_mask(zones, Homography::scale(1.0 / kQuad, 1.0 / kQuad) * to_cells.inverse(), cells).dilate(1);
  // What the frame only touches is taken in too, so that the background has no streaks at its edge.
  Learner& learner = scene_.learner();
  learner.explore(view, context_.analyser->light_meter.last().lighting,
                  cells_under(box_of(frame_size()), to_cells, cells, -1.5), under_frame(0.75) -= in_zones);
  view.unseen = under_frame(0);
  (view.unseen.invert() |= learner.unknown()) |= in_zones;
  return view;
}

Snapshot Camera::in_view(Snapshot snapshot) const {
  if (!pose_) return snapshot;
  Warper warper;
  for (Snapshot::Sample& sample : snapshot.samples) {
    Frame picture{context_.format};
    warper.warp(snapshot.format, sample.picture.view(), *pose_, {{}, frame_size()}, picture.view(),
                Interpolation::kCubic);
    sample.picture = std::move(picture);
  }
  snapshot.format = context_.format;
  return snapshot;
}

}  // namespace rpca
