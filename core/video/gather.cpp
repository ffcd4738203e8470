#include "video/gather.hpp"

#include <algorithm>
#include <array>
#include <climits>

namespace rpca {
namespace {

constexpr int kStepBytes = 16;

}  // namespace

Gather::Gather(int count, const std::function<int(int)>& source) {
  constexpr std::uint8_t kNothing = 0x80;
  bool moves = false;
  for (int i = 0; i < count && !moves; ++i) moves = source(i) != i;
  for (int first = 0; moves && first < count; first += kStepBytes) {
    std::array<int, kStepBytes> sources{};
    int least = INT_MAX;
    for (int i = 0; i < kStepBytes; ++i) {
      sources[i] = first + i < count ? source(first + i) : -1;
      if (sources[i] >= 0) least = std::min(least, sources[i]);
    }
    const int loads = least == INT_MAX ? 0 : (std::ranges::max(sources) - least) / kStepBytes + 1;
    steps_.push_back({static_cast<std::uint32_t>(least), static_cast<std::uint32_t>(loads)});
    for (int load = 0; load < loads; ++load) {
      for (const int from : sources) {
        const int pick = from - least - load * kStepBytes;
        picks_.push_back(pick >= 0 && pick < kStepBytes ? pick : kNothing);
      }
    }
  }
}

const std::uint8_t* Gather::operator()(const std::uint8_t* in, std::uint8_t* out) const {
  return (*this)(in, steps_.size() * kStepBytes, out);
}

const std::uint8_t* Gather::operator()(const std::uint8_t* in, std::size_t count, std::uint8_t* out) const {
  if (!moves()) return in;
  kernels::video().gather(std::span{steps_}.first((count + kStepBytes - 1) / kStepBytes), picks_.data(), in, out);
  return out;
}

}  // namespace rpca
