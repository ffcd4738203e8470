#include "io/frames/orientation.hpp"

#include <cmath>
#include <opencv2/core.hpp>
#include <utility>

#include "io/frames/convert.hpp"

namespace rpca::io {

// The pixel at (x, y) is shown at (m[0] x + m[3] y, m[1] x + m[4] y).
Orientation orientation_of(const AVStream& stream) {
  const DisplayMatrix m = display_matrix_of(stream);
  const bool transpose = std::fabs(m[1]) > std::fabs(m[0]);
  return {transpose, m[transpose ? 3 : 0] < 0, m[transpose ? 1 : 4] < 0};
}

VideoFrame turned(const VideoFrame& frame, Orientation turn) {
  if (turn == Orientation{}) return frame;
  FrameInfo info = frame.info();
  // Chroma that is halved only across has no format once it is transposed.
  const Component& chroma = info.format.pixel->components[1];
  if (chroma.shift_x != chroma.shift_y) info = info.as(info.format.pixel->bits > 8 ? "Y444_10LE" : "Y444");
  const VideoFrame source = convert(frame, info);
  if (turn.transpose) {
    info = info.resized(info.format.height, info.format.width);
    info.aspect = av_inv_q(info.aspect);
    info.fields = AV_FIELD_PROGRESSIVE;
  }
  VideoFrame result = frame.sibling(info);
  for (int plane = 0; plane < info.format.pixel->plane_count(); ++plane) {
    const cv::Mat from = plane_of(source.av(), plane);
    const cv::Mat to = plane_of(result.av(), plane);
    turn.transpose ? cv::transpose(from, to) : from.copyTo(to);
    if (turn.mirror) cv::flip(to, to, 1);
    if (turn.flip) cv::flip(to, to, 0);
  }
  return result;
}

}  // namespace rpca::io
