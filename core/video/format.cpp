#include "rpca/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace rpca {
namespace {

constexpr PixelFormat grey(std::string_view name, int bits) { return {name, ColourModel::kGrey, bits, {}}; }

constexpr PixelFormat planar(std::string_view name, int bits, int shift_x, int shift_y, int u_plane = 1) {
  return {
      name, ColourModel::kYuv, bits, {{{}, {u_plane, 0, 1, shift_x, shift_y}, {3 - u_plane, 0, 1, shift_x, shift_y}}}};
}

constexpr PixelFormat semi_planar(std::string_view name, int u) {
  return {name, ColourModel::kYuv, 8, {{{}, {1, u, 2, 1, 1}, {1, 1 - u, 2, 1, 1}}}};
}

constexpr PixelFormat packed_422(std::string_view name, int y, int u, int v) {
  return {name, ColourModel::kYuv, 8, {{{0, y, 2, 0, 0}, {0, u, 4, 1, 0}, {0, v, 4, 1, 0}}}};
}

// The name spells the byte order.
constexpr PixelFormat packed_rgb(std::string_view name) {
  const auto at = [&](std::string_view letters) { return static_cast<int>(name.find_first_of(letters)); };
  const int step = static_cast<int>(name.size());
  return {name,     ColourModel::kRgb, 8, {{{0, at("R"), step}, {0, at("G"), step}, {0, at("B"), step}}},
          at("xA"), at("A") >= 0};
}

constexpr std::array kFormats{
    planar("I420", 8, 1, 1),
    planar("YV12", 8, 1, 1, 2),
    semi_planar("NV12", 0),
    semi_planar("NV21", 1),
    planar("Y42B", 8, 1, 0),
    planar("Y444", 8, 0, 0),
    packed_422("YUY2", 0, 1, 3),
    packed_422("UYVY", 1, 0, 2),
    packed_rgb("RGBx"),
    packed_rgb("BGRx"),
    packed_rgb("xRGB"),
    packed_rgb("xBGR"),
    packed_rgb("RGBA"),
    packed_rgb("BGRA"),
    packed_rgb("ARGB"),
    packed_rgb("ABGR"),
    packed_rgb("RGB"),
    packed_rgb("BGR"),
    planar("I420_10LE", 10, 1, 1),
    planar("I422_10LE", 10, 1, 0),
    planar("Y444_10LE", 10, 0, 0),
    planar("Y444_16LE", 16, 0, 0),
    grey("GRAY8", 8),
    grey("GRAY16_LE", 16),
};

int subsampled(int length, int shift) { return (length + (1 << shift) - 1) >> shift; }

std::span<const Component> components(const PixelFormat& pixel) {
  return std::span{pixel.components}.first(pixel.component_count());
}

}  // namespace

int PixelFormat::plane_count() const { return std::ranges::max(components, {}, &Component::plane).plane + 1; }

std::span<const PixelFormat> pixel_formats() { return kFormats; }

const PixelFormat& pixel_format(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &PixelFormat::name);
  if (found == kFormats.end()) throw std::invalid_argument(fmt::format("pixel format {} is not supported", name));
  return *found;
}

int VideoFormat::plane_rows(int plane) const {
  int rows = 0;
  for (const Component& c : components(*pixel)) {
    if (c.plane == plane) rows = subsampled(height, c.shift_y);
  }
  return rows;
}

int VideoFormat::plane_row_bytes(int plane) const {
  int elements = 0;
  for (const Component& c : components(*pixel)) {
    if (c.plane == plane) elements = std::max(elements, subsampled(width, c.shift_x) * c.step);
  }
  return elements * pixel->element_bytes();
}

std::size_t VideoFormat::frame_bytes() const {
  std::size_t bytes = 0;
  for (int plane = 0; plane < pixel->plane_count(); ++plane) {
    bytes += static_cast<std::size_t>(plane_rows(plane)) * plane_row_bytes(plane);
  }
  return bytes;
}

VideoFormat VideoFormat::mask_format() const { return {&pixel_format("GRAY8"), width, height, true}; }

void validate(const VideoFormat& format) {
  if (format.pixel == nullptr) throw std::invalid_argument("the video has no pixel format");
  if (format.width < 1 || format.height < 1) {
    throw std::invalid_argument(fmt::format("a frame of {}x{} is empty", format.width, format.height));
  }
  if (std::max(format.width, format.height) > kMaxSide || std::int64_t{format.width} * format.height > kMaxPixels) {
    throw std::invalid_argument(
        fmt::format("a frame of {}x{} is past the limit of {} pixels a side and {} in all; scale the video down",
                    format.width, format.height, kMaxSide, kMaxPixels));
  }
}

}  // namespace rpca
