#include "support/scores.hpp"

#include <cstring>

#include "support/planes.hpp"

namespace rpca::test {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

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
