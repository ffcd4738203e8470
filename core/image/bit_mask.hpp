#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace rpca {

/// A mask with a bit for each cell. A whole grid fits the first-level cache, and a dilation takes a microsecond or two.
class BitMask {
 public:
  static constexpr int kMaxRadius = 7;

  BitMask() = default;
  /// All clear.
  explicit BitMask(cv::Size size);

  [[nodiscard]] cv::Size size() const { return size_; }
  /// A clear mask of the same size, which is quicker to make than a new one.
  [[nodiscard]] BitMask blank() const;
  /// Clear outside the mask.
  [[nodiscard]] bool at(cv::Point cell) const {
    return static_cast<unsigned>(cell.x) < static_cast<unsigned>(size_.width) &&
           static_cast<unsigned>(cell.y) < static_cast<unsigned>(size_.height) &&
           (row(cell.y)[cell.x >> 6] >> (cell.x & 63) & 1U) != 0;
  }
  [[nodiscard]] bool any() const;
  [[nodiscard]] bool any_in_row(int y) const { return std::any_of(row(y), row(y + 1), std::identity{}); }
  [[nodiscard]] bool any_in_rows(int first, int end) const;
  /// False only if no clear cell has set ones above, below, left and right of it.
  [[nodiscard]] bool may_have_holes() const;
  [[nodiscard]] int count() const;
  [[nodiscard]] int count(int y, int first, int end) const {
    int total = 0;
    for_words(first, end, [&](int word, std::uint64_t bits) { total += count_bits(row(y)[word] & bits); });
    return total;
  }
  /// The first cell from `x` on that has `value`, or the width.
  [[nodiscard]] int find(int y, int x, bool value) const;

  /// Calls visit(first, end) for each run of `value` in a row.
  template <class Visit>
  void for_each_run(int y, bool value, const Visit& visit) const {
    const std::uint64_t* bits = row(y);
    const std::uint64_t* inside = inside_->data() + (bits - words_.data());
    std::uint64_t carry = 0;
    int first = -1;
    for (int word = 0; word < stride_; ++word) {
      const std::uint64_t wanted = value ? bits[word] : bits[word] ^ inside[word];
      for (std::uint64_t edges = wanted ^ (wanted << 1 | carry); edges != 0; edges &= edges - 1) {
        const int x = word * 64 + std::countr_zero(edges);
        if (first >= 0) visit(first, x);
        first = first < 0 ? x : -1;
      }
      carry = wanted >> 63;
    }
  }

  /// Rows of bytes reach to a multiple of 64, as those of a Frame and of padded_plane() do.
  void set_row(int y, const std::uint8_t* bytes, std::uint8_t least);
  /// Writes 0 and 255.
  void get_row(int y, std::uint8_t* bytes) const;

  void clear();
  void fill(int y, int first, int end, bool value) {
    for_words(first, end, [words = row(y), value](int word, std::uint64_t bits) {
      words[word] = value ? words[word] | bits : words[word] & ~bits;
    });
  }
  void fill(cv::Rect cells, bool value);
  BitMask& operator&=(const BitMask& other);
  BitMask& operator|=(const BitMask& other);
  BitMask& operator-=(const BitMask& other);
  BitMask& invert();

  /// With a square of side 2 * radius + 1. What lies outside neither adds nor takes away.
  BitMask& dilate(int radius);
  BitMask& erode(int radius);
  BitMask& close(int radius) { return dilate(radius).erode(radius); }
  BitMask& open(int radius) { return erode(radius).dilate(radius); }
  /// Set cells run straight down, for as long as they stay `within`.
  BitMask& run_down(const BitMask& within);
  /// Each cell takes the value of most of its 3x3 square. Edge cells repeat outside.
  BitMask& smooth();

 private:
  static constexpr std::uint64_t kAllBits = ~std::uint64_t{0};

  /// Calls visit(word, bits) for each word with its bits among cells first..end.
  template <class Visit>
  static void for_words(int first, int end, const Visit& visit) {
    if (first >= end) return;
    const int last = (end - 1) >> 6;
    std::uint64_t bits = kAllBits << (first & 63);
    for (int word = first >> 6; word < last; ++word, bits = kAllBits) visit(word, bits);
    visit(last, bits & kAllBits >> (-end & 63));
  }
  /// std::popcount is a library call on baseline x86-64, and several times slower.
  static int count_bits(std::uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
  }

  [[nodiscard]] std::uint64_t* row(int y) { return &words_[static_cast<std::size_t>(y + kMaxRadius) * stride_]; }
  [[nodiscard]] const std::uint64_t* row(int y) const {
    return &words_[static_cast<std::size_t>(y + kMaxRadius) * stride_];
  }
  [[nodiscard]] std::size_t word_count() const { return static_cast<std::size_t>(size_.height) * stride_; }
  template <class Logic>
  BitMask& combine(const std::vector<std::uint64_t>& other, Logic logic);
  void spread(int radius);

  // Clear margins of kMaxRadius lie around and between the rows, so the kernels can treat them as one long row.
  cv::Size size_;
  int stride_ = 0;
  std::vector<std::uint64_t> words_;
  std::shared_ptr<const std::vector<std::uint64_t>> inside_;  // set in every cell
};

}  // namespace rpca
