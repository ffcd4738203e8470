#include "io/write/mask_coder.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace rpca::io {
namespace {

// The frame's header as the range coder leaves it: key frame, version 1, Golomb-Rice coding, YCbCr of 8 bits with no
// chroma and no alpha, and five quantisation tables of zeros. So there is one context, and every pixel is part of a
// run.
constexpr std::array<std::uint8_t, 11> kHeader{0x9a, 0xeb, 0xce, 0x79, 0xb7, 0x6e, 0xdd, 0xbb, 0x76, 0xed, 0xdb};

int wrap_to_byte(int value) { return ((value + 128) & 0xff) - 128; }

// Runs of pixels that are as predicted, and the errors of the pixels between them.
class RunCoder {
 public:
  /// `run` right predictions, and then one that is off by `error`.
  void put_error(int run, int error) {
    run = put_whole_steps(run);
    put_bits(1 + step_bits(), run);
    step_ = std::max(step_ - 1, 0);
    put_level(error > 0 ? error - 1 : error);  // it cannot be 0
  }

  void put_end_of_row(int run) {
    if (put_whole_steps(run) > 0) put_bits(1, 1);
  }

  [[nodiscard]] std::vector<std::uint8_t> finish() {
    put_bits(7, 0);
    return std::move(bytes_);
  }

 private:
  void put_bits(int count, unsigned value) {
    pending_ = pending_ << count | value;
    for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8) {
      bytes_.push_back(static_cast<std::uint8_t>(pending_ >> (pending_count_ - 8)));
    }
  }

  // The standard's table log2_run.
  [[nodiscard]] int step_bits() const { return step_ < 16 ? step_ / 4 : step_ < 24 ? step_ / 2 - 4 : step_ - 16; }

  // Returns what is left of the run.
  int put_whole_steps(int run) {
    for (; run >= 1 << step_bits(); ++step_) {
      run -= 1 << step_bits();
      put_bits(1, 1);
    }
    return run;
  }

  void put_level(int level) {
    constexpr int kLongestPrefix = 12;
    level = wrap_to_byte(level - bias_);
    int k = 0;
    while (count_ << k < error_sum_) ++k;
    const int mirrored = 2 * drift_ + count_ < 0 ? -1 - level : level;
    const int code = mirrored >= 0 ? 2 * mirrored : -2 * mirrored - 1;
    if (code >> k < kLongestPrefix) {
      put_bits((code >> k) + 1 + k, 1 << k | (code & ((1 << k) - 1)));
    } else {
      put_bits(kLongestPrefix + 8, code - kLongestPrefix + 1);
    }
    adapt(level);
  }

  void adapt(int level) {
    error_sum_ += std::abs(level);
    drift_ += level;
    if (count_ == 128) {
      for (int* sum : {&count_, &drift_, &error_sum_}) *sum >>= 1;
    }
    ++count_;
    if (drift_ <= -count_) {
      bias_ = std::max(bias_ - 1, -128);
      drift_ = std::max(drift_ + count_, 1 - count_);
    } else if (drift_ > 0) {
      bias_ = std::min(bias_ + 1, 127);
      drift_ = std::min(drift_ - count_, 0);
    }
  }

  std::vector<std::uint8_t> bytes_{kHeader.begin(), kHeader.end()};
  std::uint64_t pending_ = 0;
  int pending_count_ = 0;
  int step_ = 0;
  int count_ = 1;
  int error_sum_ = 4;
  int drift_ = 0;
  int bias_ = 0;
};

int first_difference(const std::uint8_t* a, const std::uint8_t* b, int x, int end) {
  constexpr int kStride = 32;
  while (x + kStride <= end && std::memcmp(a + x, b + x, kStride) == 0) x += kStride;
  while (x < end && a[x] == b[x]) ++x;
  return x;
}

void encode_row(const std::uint8_t* row, const std::uint8_t* above, int width, RunCoder& coder) {
  int run_start = 0;
  for (int x = 0; x < width; ++x) {
    // While the pixel to the left equals the one above it, the prediction is the pixel above.
    const bool follows_above = x == 0 || row[x - 1] == above[x - 1];
    if (follows_above) x = first_difference(row, above, x, width);
    if (x == width) break;
    int prediction = above[x];
    if (!follows_above) {
      const int left = row[x - 1];
      prediction = std::clamp(left + prediction - above[x - 1], std::min(left, prediction), std::max(left, prediction));
    }
    if (row[x] == prediction) continue;
    coder.put_error(x - run_start, wrap_to_byte(row[x] - prediction));
    run_start = x + 1;
  }
  coder.put_end_of_row(width - run_start);
}

}  // namespace

std::vector<std::uint8_t> encode_mask(ConstFrameView mask, int width, int height) {
  const std::vector<std::uint8_t> border(width);
  RunCoder coder;
  for (int y = 0; y < height; ++y) encode_row(mask.row(0, y), y > 0 ? mask.row(0, y - 1) : border.data(), width, coder);
  return coder.finish();
}

}  // namespace rpca::io
