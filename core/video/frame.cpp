#include "rpca/frame.hpp"

#include <cstdlib>
#include <cstring>
#include <new>

namespace rpca {
namespace {

constexpr std::size_t kAlignment = 64;

std::size_t aligned(std::size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

}  // namespace

void Frame::Free::operator()(std::uint8_t* bytes) const { std::free(bytes); }

Frame::Frame(const VideoFormat& format) : format_{format} {
  validate(format);
  const int planes = format.pixel->plane_count();
  std::array<std::size_t, kMaxPlanes + 1> starts{};
  for (int plane = 0; plane < planes; ++plane) {
    const std::size_t stride = aligned(format.plane_row_bytes(plane));
    view_.strides[plane] = static_cast<std::ptrdiff_t>(stride);
    starts[plane + 1] = starts[plane] + stride * format.plane_rows(plane);
  }
  // calloc leaves the pages of a large frame untouched until they are used.
  std::size_t space = starts[planes] + kAlignment;
  void* first = std::calloc(space, 1);
  if (first == nullptr) throw std::bad_alloc{};
  bytes_.reset(static_cast<std::uint8_t*>(first));
  std::align(kAlignment, starts[planes], first, space);
  for (int plane = 0; plane < planes; ++plane) view_.planes[plane] = static_cast<std::uint8_t*>(first) + starts[plane];
}

Frame::Frame(const VideoFormat& format, ConstFrameView pixels) : Frame{format} { copy_frame(format, pixels, view_); }

void copy_frame(const VideoFormat& format, ConstFrameView from, FrameView to) {
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    const int rows = format.plane_rows(plane);
    const int bytes = format.plane_row_bytes(plane);
    for (int y = 0; y < rows; ++y) std::memcpy(to.row(plane, y), from.row(plane, y), bytes);
  }
}

}  // namespace rpca
