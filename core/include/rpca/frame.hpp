#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "rpca/api.hpp"
#include "rpca/format.hpp"

namespace rpca {

/// Pixels that someone else owns. Strides are in bytes.
template <class Byte>
struct BasicFrameView {
  std::array<Byte*, kMaxPlanes> planes{};
  std::array<std::ptrdiff_t, kMaxPlanes> strides{};

  [[nodiscard]] Byte* row(int plane, int y) const { return planes[plane] + y * strides[plane]; }
  explicit operator bool() const { return planes[0] != nullptr; }
  // NOLINTNEXTLINE(google-explicit-constructor): adding const is as safe here as for a pointer
  operator BasicFrameView<const Byte>() const { return {{planes[0], planes[1], planes[2]}, strides}; }
};

using FrameView = BasicFrameView<std::uint8_t>;
using ConstFrameView = BasicFrameView<const std::uint8_t>;

/// A frame that owns its pixels, which start as zeros.
class RPCA_API Frame {
 public:
  Frame() = default;
  explicit Frame(const VideoFormat& format);
  Frame(const VideoFormat& format, ConstFrameView pixels);

  [[nodiscard]] const VideoFormat& format() const { return format_; }
  [[nodiscard]] FrameView view() { return bytes_ ? view_ : FrameView{}; }
  [[nodiscard]] ConstFrameView view() const { return bytes_ ? view_ : FrameView{}; }

 private:
  struct Free {
    void operator()(std::uint8_t* bytes) const;
  };

  VideoFormat format_;
  std::unique_ptr<std::uint8_t, Free> bytes_;
  FrameView view_;
};

RPCA_API void copy_frame(const VideoFormat& format, ConstFrameView from, FrameView to);

}  // namespace rpca
