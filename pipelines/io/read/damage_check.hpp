#pragma once

#include <cstdint>
#include <string>

#include "io/read/demuxer.hpp"

namespace rpca::io {

/// What the packets of a file tell of damage. Its calls return the cause, or nothing.
class DamageCheck {
 public:
  explicit DamageCheck(const Demuxer& demuxer) : demuxer_{demuxer}, video_{demuxer.video()} {}

  [[nodiscard]] std::string after(const AVPacket& packet);
  [[nodiscard]] std::string at_end() const;

 private:
  const Demuxer& demuxer_;
  const AVStream& video_;
  double reached_ = 0;  // seconds, by any stream
  std::int64_t last_byte_ = 0;
  std::int64_t last_decode_stamp_ = AV_NOPTS_VALUE;
  int until_verdict_ = 0;  // packets, after one that is flagged
};

}  // namespace rpca::io
