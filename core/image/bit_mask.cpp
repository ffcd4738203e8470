#include "image/bit_mask.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/mask.hpp"

namespace rpca {
BitMask::BitMask(cv::Size size)
    : size_{size},
      stride_{(size.width + kMaxRadius + 63) / 64},
      words_(static_cast<std::size_t>(size.height + 2 * kMaxRadius) * stride_) {
  std::vector<std::uint64_t> inside(words_.size());
  for_words(0, size.width, [&](int word, std::uint64_t bits) {
    for (int y = 0; y < size.height; ++y) inside[static_cast<std::size_t>(y + kMaxRadius) * stride_ + word] = bits;
  });
  inside_ = std::make_shared<const std::vector<std::uint64_t>>(std::move(inside));
}

BitMask BitMask::blank() const {
  BitMask mask;
  mask.size_ = size_;
  mask.stride_ = stride_;
  mask.words_.resize(words_.size());
  mask.inside_ = inside_;
  return mask;
}

bool BitMask::any() const { return !words_.empty() && any_in_rows(0, size_.height); }

bool BitMask::any_in_rows(int first, int end) const {
  return std::accumulate(row(first), row(end), std::uint64_t{0}, std::bit_or{}) != 0;
}

bool BitMask::may_have_holes() const {
  thread_local std::vector<std::uint64_t> under_set;
  under_set.assign(row(0), row(size_.height));
  for (std::size_t word = stride_; word < under_set.size(); ++word) under_set[word] |= under_set[word - stride_];
  for (int word = 0; word < stride_; ++word) {
    std::uint64_t over_set = 0;
    for (int y = size_.height - 1; y > 0; --y) {
      const std::uint64_t bits = row(y)[word];
      over_set |= bits;
      // Rows of one word are the usual ones. In longer rows, the sides are not looked at.
      const std::uint64_t between = stride_ > 1 ? kAllBits : (std::bit_floor(bits | 1U) - 1) & -(bits & -bits);
      if ((under_set[static_cast<std::size_t>(y) * stride_ + word] & over_set & between & ~bits) != 0) return true;
    }
  }
  return false;
}

int BitMask::count() const {
  int total = 0;
  for (const std::uint64_t bits : words_) total += bits == 0 ? 0 : count_bits(bits);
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
  kernels::mask().pack(bytes, least, size_.width, row(y));
}

void BitMask::get_row(int y, std::uint8_t* bytes) const {
  kernels::mask().unpack(row(y), (size_.width + 63) / 64, bytes);
}

void BitMask::clear() { std::ranges::fill(words_, 0); }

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

BitMask& BitMask::smooth() {
  // The edge cells repeat into the margins, where the kernel finds them as neighbours.
  thread_local std::vector<std::uint64_t> padded;
  padded = words_;
  const auto at = [&](int y) { return &padded[static_cast<std::size_t>(y + kMaxRadius) * stride_]; };
  const auto repeat_edges = [&, last = size_.width - 1](std::uint64_t* bits) {
    bits[size_.width / 64] |= (bits[last / 64] >> (last % 64) & 1U) << (size_.width % 64);
    bits[-1] |= bits[0] << 63;
  };
  std::copy_n(row(0), stride_, at(-1));
  std::copy_n(row(size_.height - 1), stride_, at(size_.height));
  for (int y = -1; y <= size_.height; ++y) repeat_edges(at(y));
  kernels::mask().vote(at(0), stride_, word_count(), row(0));
  return combine(*inside_, std::bit_and{});
}

}  // namespace rpca
