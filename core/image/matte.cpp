#include "rpca/matte.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace rpca {
namespace {

constexpr int kFeather = 2;

// Sums 1 4 6 4 1, and so multiplies by 16.
constexpr int binomial(int a, int b, int c, int d, int e) { return a + e + 4 * (b + d) + 6 * c; }

// `share` is the blurred mask, in 256ths. It is a half at the outline, and alpha starts just short of that.
constexpr std::uint8_t alpha_of(int share) {
  constexpr int kStart = 96;
  constexpr int kFaintest = 16;
  return static_cast<std::uint8_t>(std::max(UINT8_MAX - (256 - share) * 256 / (256 - kStart), kFaintest));
}

const std::uint8_t* find_byte(const std::uint8_t* from, const std::uint8_t* end, std::uint8_t value) {
  const void* found = std::memchr(from, value, end - from);
  return found != nullptr ? static_cast<const std::uint8_t*>(found) : end;
}

}  // namespace

void soften_mask(const VideoFormat& format, ConstFrameView mask, FrameView alpha) {
  const int width = format.width;
  std::vector<std::uint8_t> padded(width + 2 * kFeather);
  std::uint8_t* columns = &padded[kFeather];
  for (int y = 0; y < format.height; ++y) {
    std::array<const std::uint8_t*, 2 * kFeather + 1> rows{};
    for (int at = y - kFeather; const std::uint8_t*& row : rows)
      row = mask.row(0, std::clamp(at++, 0, format.height - 1));
    const auto [a, b, row, d, e] = rows;
    std::uint8_t* out = alpha.row(0, y);
    std::memset(out, 0, width);
    for (int end = 0, first = 0; (first = find_byte(row + end, row + width, UINT8_MAX) - row) < width;) {
      end = find_byte(row + first, row + width, 0) - row;
      const int last = std::min(end + kFeather, width);
      for (int x = std::max(first - kFeather, 0); x < last; ++x) {
        columns[x] = binomial(a[x] & 1, b[x] & 1, row[x] & 1, d[x] & 1, e[x] & 1);
      }
      std::fill_n(padded.begin(), kFeather, columns[0]);
      std::fill_n(padded.rbegin(), kFeather, columns[width - 1]);
      for (int x = first; x < end; ++x) {
        out[x] = alpha_of(binomial(columns[x - 2], columns[x - 1], columns[x], columns[x + 1], columns[x + 2]));
      }
    }
  }
}

}  // namespace rpca
