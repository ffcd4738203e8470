#include "image/grid.hpp"

#include <algorithm>
#include <vector>

#include "kernels/video.hpp"

namespace rpca {

cv::Mat1b plane_of(const Frame& frame, int plane) {
  const ConstFrameView view = frame.view();
  return {frame.format().height, frame.format().width, const_cast<std::uint8_t*>(view.planes[plane]),
          static_cast<std::size_t>(view.strides[plane])};
}

kernels::Components components_of(const Frame& grid, int y) {
  static constexpr auto kGreyRow = [] {
    std::array<std::uint8_t, kMaxSide> row{};
    row.fill(128);
    return row;
  }();
  const ConstFrameView view = grid.view();
  if (view.planes[1] == nullptr) return {view.row(0, y), kGreyRow.data(), kGreyRow.data()};
  return {view.row(0, y), view.row(1, y), view.row(2, y)};
}

cv::Mat1b padded_plane(cv::Size size) {
  return cv::Mat1b(size.height, (size.width + 63) / 64 * 64, std::uint8_t{0}).colRange(0, size.width);
}

void shrink(const cv::Mat1b& plane, int side, cv::Mat1b& small) {
  small.create(squares_of(plane.size(), side));
  const kernels::VideoKernels& video = kernels::video();
  const int whole_rows = side <= 4 && plane.cols % side == 0 ? plane.rows / side : 0;
  if (whole_rows > 0) {
    video.shrink({plane.data, static_cast<std::ptrdiff_t>(plane.step), side, small.data,
                  static_cast<std::ptrdiff_t>(small.step)},
                 small.cols, whole_rows);
  }
  std::vector<std::uint8_t> work(static_cast<std::size_t>(small.cols) * side + kernels::kRowSlack);
  std::vector<const void*> rows(side);
  for (int y = whole_rows; y < small.rows; ++y) {
    for (int i = 0; i < side; ++i) rows[i] = plane[std::min(y * side + i, plane.rows - 1)];
    video.bytes.average(rows, {}, plane.cols, work.data());
    std::fill_n(&work[plane.cols], side, work[plane.cols - 1]);
    for (int left = side / 2; left > 0; left /= 2) video.halve(work.data(), small.cols * left, work.data());
    std::copy_n(work.data(), small.cols, small[y]);
  }
}

}  // namespace rpca
