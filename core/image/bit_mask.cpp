#include "image/bit_mask.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/mask.hpp"

namespace rpca {
namespace {

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};

// Calls visit(word, bits) for each word with its bits among cells first..end.
template <class Visit>
void for_words(int first, int end, const Visit& visit) {
  for (int word = first / 64; word * 64 < end; ++word) {
    visit(word, kAllBits << std::max(first - word * 64, 0) & kAllBits >> std::max(word * 64 + 64 - end, 0));
  }
}

// std::popcount is a library call on baseline x86-64, and several times slower.
int count_bits(std::uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

}  // namespace

BitMask::BitMask(cv::Size size)
    : size_{size},
      stride_{(size.width + kMaxRadius + 63) / 64},
      words_(static_cast<std::size_t>(size.height + 2 * kMaxRadius) * stride_) {
  fill({{}, size}, true);
  inside_ = std::make_shared<const std::vector<std::uint64_t>>(words_);
  clear();
}

BitMask BitMask::blank() const {
  BitMask mask = *this;
  mask.clear();
  return mask;
}

bool BitMask::any() const { return std::ranges::any_of(words_, std::identity{}); }

bool BitMask::any_in_rows(int first, int end) const {
  return std::accumulate(row(first), row(end), std::uint64_t{0}, std::bit_or{}) != 0;
}

int BitMask::count() const {
  int total = 0;
  for (const std::uint64_t bits : words_) total += bits == 0 ? 0 : count_bits(bits);
  return total;
}

int BitMask::count(int y, int first, int end) const {
  int total = 0;
  for_words(first, end, [&](int word, std::uint64_t bits) { total += count_bits(row(y)[word] & bits); });
  return total;
}

int BitMask::find(int y, int x, bool value) const {
  std::uint64_t wanted = kAllBits << (x % 64);
  for (int word = x / 64; word < stride_; ++word, wanted = kAllBits) {
    const std::uint64_t bits = (value ? row(y)[word] : ~row(y)[word]) & wanted;
    if (bits != 0) return std::min(word * 64 + std::countr_zero(bits), size_.width);
  }
  return size_.width;
}

void BitMask::set_row(int y, const std::uint8_t* bytes, std::uint8_t least) {
  kernels::mask().pack(bytes, least, (size_.width + 63) / 64, row(y));
  clear_margin(y);
}

void BitMask::get_row(int y, std::uint8_t* bytes) const {
  kernels::mask().unpack(row(y), (size_.width + 63) / 64, bytes);
}

void BitMask::clear() { std::ranges::fill(words_, 0); }

void BitMask::clear_margin(int y) {
  row(y)[stride_ - 1] &= size_.width / 64 == stride_ - 1 ? kAllBits : 0;
  row(y)[size_.width / 64] &= ~(kAllBits << (size_.width % 64));
}

void BitMask::fill(int y, int first, int end, bool value) {
  for_words(first, end,
            [&](int word, std::uint64_t bits) { row(y)[word] = value ? row(y)[word] | bits : row(y)[word] & ~bits; });
}

void BitMask::fill(cv::Rect cells, bool value) {
  for (int y = cells.y; y < cells.br().y; ++y) fill(y, cells.x, cells.br().x, value);
}

template <class Logic>
BitMask& BitMask::combine(const std::vector<std::uint64_t>& other, Logic logic) {
  std::ranges::transform(words_, other, words_.begin(), logic);
  return *this;
}

BitMask& BitMask::operator&=(const BitMask& other) { return combine(other.words_, std::bit_and{}); }

BitMask& BitMask::operator|=(const BitMask& other) { return combine(other.words_, std::bit_or{}); }

BitMask& BitMask::operator-=(const BitMask& other) {
  return combine(other.words_, [](std::uint64_t a, std::uint64_t b) { return a & ~b; });
}

BitMask& BitMask::invert() { return combine(*inside_, std::bit_xor{}); }

BitMask& BitMask::dilate(int radius) {
  spread(radius);
  return combine(*inside_, std::bit_and{});
}

BitMask& BitMask::erode(int radius) {
  invert().spread(radius);
  return combine(*inside_, [](std::uint64_t clear, std::uint64_t inside) { return inside & ~clear; });
}

// Dilates, into the margins too.
void BitMask::spread(int radius) {
  thread_local std::vector<std::uint64_t> wide;
  const std::size_t margin = static_cast<std::size_t>(kMaxRadius) * stride_;
  wide.resize(words_.size());
  std::fill_n(wide.begin(), margin, 0);
  std::fill_n(wide.rbegin(), margin, 0);
  const kernels::MaskKernels& kernels = kernels::mask();
  for (int done = 0; done < radius;) {
    const int step = std::min(done + 1, radius - done);
    kernels.widen(row(0), step, word_count(), &wide[margin]);
    kernels.thicken(&wide[margin], static_cast<std::size_t>(step) * stride_, word_count(), row(0));
    done += step;
  }
}

BitMask& BitMask::run_down(const BitMask& within) {
  std::uint64_t* bits = row(0);
  for (std::size_t word = stride_; word < word_count(); ++word)
    bits[word] |= bits[word - stride_] & within.row(0)[word];
  return *this;
}

// Adds up the nine bits of 64 squares at once, with adders made of logic.
BitMask& BitMask::smooth() {
  const auto most = [](std::uint64_t a, std::uint64_t b, std::uint64_t c) { return (a & b) | (c & (a | b)); };
  BitMask ones = blank();
  BitMask twos = blank();
  const int last = size_.width - 1;
  for (int y = 0; y < size_.height; ++y) {
    if (!any_in_row(y)) continue;
    std::uint64_t* bits = row(y);
    bits[size_.width / 64] |= (bits[last / 64] >> (last % 64) & 1U) << (size_.width % 64);
    for (int word = 0; word < stride_; ++word) {
      const std::uint64_t left = bits[word] << 1 | (word == 0 ? bits[0] & 1U : bits[word - 1] >> 63);
      const std::uint64_t right = bits[word] >> 1 | bits[word + 1] << 63;
      ones.row(y)[word] = left ^ bits[word] ^ right;
      twos.row(y)[word] = most(left, bits[word], right);
    }
  }
  for (int y = 0; y < size_.height; ++y) {
    if (!twos.any_in_row(y) && !ones.any_in_row(y) && (y == 0 || !twos.any_in_row(y - 1))) continue;
    const int above = std::max(y - 1, 0);
    const int below = std::min(y + 1, size_.height - 1);
    for (int word = 0; word < stride_; ++word) {
      const auto column = [&](const BitMask& of) {
        const std::array bits{of.row(above)[word], of.row(y)[word], of.row(below)[word]};
        return std::array{bits[0] ^ bits[1] ^ bits[2], most(bits[0], bits[1], bits[2])};
      };
      const auto [one, two] = column(ones);
      const auto [other_two, four] = column(twos);
      row(y)[word] = (four & (one | two | other_two)) | (one & two & other_two);
    }
    clear_margin(y);
  }
  return *this;
}

}  // namespace rpca
