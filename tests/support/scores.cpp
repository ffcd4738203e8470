#include "support/scores.hpp"

#include <cstring>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "support/planes.hpp"

namespace rpca::test {
namespace {

constexpr int kSmallestPart = 16;
constexpr int kFoundPercent = 30;
constexpr int kRealPercent = 10;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

struct PartCount {
  int all = 0;
  int matched = 0;
};

// Counts the connected parts of `picture`, and those with `percent` of their `scored` pixels in `other`.
PartCount count_parts(const cv::Mat1b& picture, const cv::Mat1b& scored, const cv::Mat1b& other, int percent) {
  cv::Mat1i labels;
  std::vector<std::int64_t> areas(cv::connectedComponents(picture, labels));
  std::vector<std::int64_t> shared(areas.size());
  for (int y = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; ++x) {
      if (picture(y, x) == 0 || scored(y, x) == 0) continue;
      ++areas[labels(y, x)];
      if (other(y, x) != 0) ++shared[labels(y, x)];
    }
  }
  PartCount count;
  for (std::size_t part = 0; part < areas.size(); ++part) {
    if (areas[part] < kSmallestPart) continue;
    ++count.all;
    if (100 * shared[part] >= percent * areas[part]) ++count.matched;
  }
  return count;
}

}  // namespace

MaskScore& MaskScore::operator+=(const MaskScore& other) {
  found += other.found;
  extra += other.extra;
  missed += other.missed;
  return *this;
}

double MaskScore::f() const { return ratio(2 * found, 2 * found + extra + missed); }
double MaskScore::precision() const { return ratio(found, found + extra); }
double MaskScore::recall() const { return ratio(found, found + missed); }

MaskScore score_mask(const Frame& mask, const Frame& truth) {
  const cv::Mat1b foreground = as_mat(truth) == 255;
  const int found = cv::countNonZero(as_mat(mask) & foreground);
  return {found, cv::countNonZero(as_mat(mask) & (as_mat(truth) == 0)), cv::countNonZero(foreground) - found};
}

ObjectScore& ObjectScore::operator+=(const ObjectScore& other) {
  objects += other.objects;
  found_objects += other.found_objects;
  blobs += other.blobs;
  real_blobs += other.real_blobs;
  return *this;
}

double ObjectScore::found() const { return ratio(found_objects, objects); }
double ObjectScore::real() const { return ratio(real_blobs, blobs); }
double ObjectScore::f() const { return ratio(2 * found() * real(), found() + real()); }

ObjectScore score_objects(const Frame& mask, const Frame& truth) {
  const cv::Mat1b foreground = as_mat(truth) == 255;
  const cv::Mat1b scored = foreground | (as_mat(truth) == 0);
  const PartCount objects = count_parts(foreground, scored, as_mat(mask), kFoundPercent);
  const PartCount blobs = count_parts(as_mat(mask), scored, foreground, kRealPercent);
  return {objects.all, objects.matched, blobs.all, blobs.matched};
}

double coverage(const Frame& mask) { return ratio(cv::countNonZero(as_mat(mask)), as_mat(mask).total()); }

PictureError picture_error(const Frame& picture, const Frame& truth, const Frame& scored) {
  const cv::Mat1f error = cv::abs(unpack(picture)[0] - unpack(truth)[0]);
  const cv::Mat where = scored.view() ? as_mat(scored) : cv::Mat{};
  return {cv::mean(error, where)[0], cv::mean(error > 20, where)[0] / 255};
}

bool identical(const Frame& a, const Frame& b) {
  const VideoFormat& format = a.format();
  if (format != b.format()) return false;
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    for (int y = 0; y < format.plane_rows(plane); ++y) {
      if (std::memcmp(a.view().row(plane, y), b.view().row(plane, y), format.plane_row_bytes(plane)) != 0) return false;
    }
  }
  return true;
}

}  // namespace rpca::test
