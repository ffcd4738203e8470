#include "io/read/jpeg_cutter.hpp"

#include <algorithm>
#include <utility>

namespace rpca::io {

// The markers are those of ITU-T T.81, table B.1.
std::optional<std::string> JpegCutter::next() {
  constexpr std::size_t kLargestPicture = std::size_t{64} << 20;
  constexpr unsigned kStart = 0xd8;
  constexpr unsigned kEnd = 0xd9;
  const auto byte = [this](std::size_t at) -> unsigned { return static_cast<unsigned char>(bytes_[at]); };
  for (;;) {
    if (at_ == 0) {
      const std::size_t start = bytes_.find("\xff\xd8\xff");
      bytes_.erase(0, std::min(start, bytes_.size() - std::min<std::size_t>(bytes_.size(), 2)));
      if (start == std::string::npos) return std::nullopt;
      at_ = 2;
    }
    at_ = std::max(at_, std::min(bytes_.find('\xff', at_), bytes_.size()));
    if (at_ + 1 >= bytes_.size() && at_ < kLargestPicture) return std::nullopt;
    const unsigned marker = at_ < kLargestPicture ? byte(at_ + 1) : kStart;
    if (marker == kStart) {
      bytes_.erase(0, std::exchange(at_, 0));
    } else if (marker == kEnd) {
      std::string picture = bytes_.substr(0, at_ + 2);
      bytes_.erase(0, std::exchange(at_, 0) + 2);
      return picture;
    } else if (marker < 0xc0 || marker == 0xff || (marker >= 0xd0 && marker < kStart)) {
      ++at_;  // coded data, filling or a restart
    } else if (at_ + 3 < bytes_.size()) {
      at_ += 2 + (byte(at_ + 2) << 8 | byte(at_ + 3));  // a segment, which may hold a whole thumbnail
    } else {
      return std::nullopt;
    }
  }
}

}  // namespace rpca::io
