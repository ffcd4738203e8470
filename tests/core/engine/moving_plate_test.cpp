// Plates from a camera in the hand, and from one that pans.
#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "plate/canvas.hpp"
#include "rpca/engine.hpp"
#include "rpca/plate.hpp"
#include "support/planes.hpp"

namespace rpca::test {
namespace {

// A wall with detail of every size, and views of it.
class Wall {
 public:
  Wall(cv::Size size, cv::Size view) : view_{view} {
    cv::Mat1f sum(size, 120);
    for (const int grain : {3, 8, 24, 64}) {
      cv::Mat1f part(size / grain);
      random.fill(part, cv::RNG::NORMAL, 0, 13);
      cv::resize(part, part, size, 0, 0, cv::INTER_CUBIC);
      sum += part;
    }
    sum.convertTo(picture, CV_8U);
  }

  [[nodiscard]] cv::Mat1b view(cv::Point2d corner, double degrees = 0) const {
    cv::Matx23d map = cv::getRotationMatrix2D(cv::Point2d{cv::Point{view_}} / 2, degrees, 1);
    map(0, 2) += corner.x;
    map(1, 2) += corner.y;
    cv::Mat1b seen;
    cv::warpAffine(picture, seen, map, view_, cv::INTER_LANCZOS4 | cv::WARP_INVERSE_MAP);
    return seen;
  }

  cv::RNG random{1};
  cv::Mat1b picture;

 private:
  cv::Size view_;
};

double sharpness_of(const cv::Mat& picture) {
  cv::Mat detail;
  cv::Laplacian(picture, detail, CV_32F);
  return cv::norm(detail);
}

double mean_distance(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total());
}

Frame plate_of_photos(const Settings& settings, cv::Mat1b& truth) {
  Wall wall{{800, 640}, {640, 480}};
  truth = wall.view({80, 80}, 2);
  PlateMaker maker{to_frame(truth).format(), settings};
  for (int i = 0; i < 12; ++i) {
    const cv::Point2d shift{wall.random.uniform(-19.0, 19.0), wall.random.uniform(-14.0, 14.0)};
    cv::Mat1b photo =
        i == 0 ? truth.clone() : wall.view(cv::Point2d{80, 80} + shift, i == 1 ? -2 : wall.random.uniform(-2.0, 2.0));
    photo({30 + 45 * i, 150, 60, 200}) = 20;
    maker.add(to_frame(photo).view(), i / 25.0);
  }
  return maker.finish_panorama();
}

TEST(HandheldPlate, IsAsSharpInItsCornersAsOnePhotoUnlessSteadyIsOff) {
  cv::Mat1b truth;
  const Frame plate = plate_of_photos({}, truth);
  ASSERT_EQ(as_mat(plate).size(), truth.size());
  EXPECT_LT(cv::norm(as_mat(plate), truth, cv::NORM_INF), 25);
  for (const cv::Point corner : {cv::Point{0, 0}, {560, 0}, {0, 400}, {560, 400}}) {
    const cv::Rect box{corner, cv::Size{80, 80}};
    EXPECT_GT(sharpness_of(as_mat(plate)(box)), 0.93 * sharpness_of(truth(box).clone())) << corner;
    EXPECT_LT(mean_distance(as_mat(plate)(box), truth(box)), 1.5) << corner;
  }
  Settings settings;
  settings.steady = false;
  EXPECT_GT(mean_distance(as_mat(plate_of_photos(settings, truth)), truth), 8);
}

// The camera goes right and halfway back while its exposure falls, and someone crosses the view again and again.
cv::Mat1b panned_view(const Wall& wall, int index) {
  cv::Mat1b frame =
      wall.view({20 + 6.3 * (100 - std::abs(index - 100)), 20 + 2 * std::sin(index)}) * (1 - index / 1000.0);
  frame({index * 9 % 290, 80, 30, 90}) = 10;
  return frame;
}

TEST(PannedPlate, IsTheWholeWallWithoutTheWalkerOrSeams) {
  const Wall wall{{1000, 280}, {320, 240}};
  PlateMaker maker{to_frame(panned_view(wall, 0)).format(), {}};
  for (int i = 0; i < 150; ++i) maker.add(to_frame(panned_view(wall, i)).view(), i / 25.0);
  const Frame plate = maker.finish_panorama();
  EXPECT_TRUE(maker.report().pans);
  EXPECT_FALSE(maker.report().is_cut);
  EXPECT_EQ(maker.report().lost_share, 0);
  ASSERT_GT(plate.format().width, 880);
  ASSERT_GT(plate.format().height, 215);
  EXPECT_GT(cv::countNonZero(as_mat(plate) > 25), 0.9999 * plate.format().width * plate.format().height);
  for (int x = 0; x + 200 <= plate.format().width; x += 100) {
    cv::Mat1f fit;
    cv::matchTemplate(wall.picture, as_mat(plate)({x, 10, 200, 200}), fit, cv::TM_CCOEFF_NORMED);
    EXPECT_GT(*std::max_element(fit.begin(), fit.end()), 0.96) << x;
  }
}

TEST(PannedPlate, OfTheFirstViewIsNotSmearedByWhatFollows) {
  const Wall wall{{1000, 280}, {320, 240}};
  PlateMaker maker{to_frame(panned_view(wall, 0)).format(), {}};
  for (int i = 0; i < 150; ++i) maker.add(to_frame(panned_view(wall, i)).view(), i / 25.0);
  const cv::Rect well_seen{60, 0, 260, 240};
  EXPECT_LT(mean_distance(as_mat(maker.finish())(well_seen), wall.view({20, 20})(well_seen)), 3);
}

TEST(PannedPlate, KeepsToItsLimitHoweverFarTheCameraGoes) {
  cv::RNG random{1};
  for (int trial = 0; trial < 20; ++trial) {
    const cv::Size size{random.uniform(100, 4000), random.uniform(100, 3000)};
    const bool across = trial % 2 == 0;
    const cv::Point2d view{across ? size.width : 0.0, across ? 0.0 : size.height};
    std::vector<Homography> poses(100);
    for (int i = 0; Homography & pose : poses) pose = Homography::shift(view * (i++ / 5.0));
    const Canvas canvas = choose_canvas(poses, size).value_or(Canvas{});
    EXPECT_TRUE(canvas.is_cut);
    EXPECT_GT(canvas.size.area(), 3 * size.area());
    EXPECT_LE(canvas.size.area(), std::min<std::int64_t>(kMostFramesInPanorama * size.area(), kMaxPixels));
    EXPECT_LE(std::max(canvas.size.width, canvas.size.height), kMaxSide);
  }
}

}  // namespace
}  // namespace rpca::test
