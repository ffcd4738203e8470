#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rpca/api.hpp"

namespace rpca {

inline constexpr int kMaxPlanes = 3;
inline constexpr int kMaxSide = 16384;
inline constexpr std::int64_t kMaxPixels = std::int64_t{8192} * 8192;

enum class ColourModel : std::uint8_t { kGrey, kYuv, kRgb };

/// Where one of Y, U, V or R, G, B lies. Positions count elements: bytes, or little-endian 16-bit words.
struct Component {
  int plane = 0;
  int offset = 0;   ///< of the first value in a row
  int step = 1;     ///< from one value to the next
  int shift_x = 0;  ///< log2 of the subsampling
  int shift_y = 0;
};

/// A pixel format as data, so that no kernel is written for any one of them.
struct RPCA_API PixelFormat {
  std::string_view name;  ///< as GStreamer spells it
  ColourModel model = ColourModel::kGrey;
  int bits = 8;
  std::array<Component, 3> components{};
  int filler = -1;  ///< offset of the fourth byte of a 32-bit pixel, which outputs set to 255
  bool has_alpha = false;

  [[nodiscard]] constexpr int component_count() const { return model == ColourModel::kGrey ? 1 : 3; }
  [[nodiscard]] constexpr int element_bytes() const { return bits > 8 ? 2 : 1; }
  [[nodiscard]] int plane_count() const;
};

/// Every format that the engine takes without conversion.
[[nodiscard]] RPCA_API std::span<const PixelFormat> pixel_formats();

/// Throws std::invalid_argument if `name` is not one of pixel_formats().
[[nodiscard]] RPCA_API const PixelFormat& pixel_format(std::string_view name);

struct RPCA_API VideoFormat {
  const PixelFormat* pixel = nullptr;
  int width = 0;
  int height = 0;
  bool full_range = false;  ///< whether YUV black is 0 rather than 16; grey and RGB are always full range

  [[nodiscard]] int plane_rows(int plane) const;
  [[nodiscard]] int plane_row_bytes(int plane) const;
  /// Of one frame without padding.
  [[nodiscard]] std::size_t frame_bytes() const;
  /// GRAY8 of the same size.
  [[nodiscard]] VideoFormat mask_format() const;

  friend bool operator==(const VideoFormat&, const VideoFormat&) = default;
};

/// Throws std::invalid_argument for an empty frame, or one past kMaxSide or kMaxPixels.
RPCA_API void validate(const VideoFormat& format);

}  // namespace rpca
