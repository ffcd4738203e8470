#include "io/read/damage_check.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace rpca::io {

std::string DamageCheck::after(const AVPacket& packet) {
  const AVRational unit = demuxer_.file().streams[packet.stream_index]->time_base;
  reached_ = std::fmax(reached_, to_seconds(packet.pts, unit) + to_seconds(packet.duration, unit));
  last_byte_ = std::max(last_byte_, packet.pos + packet.size);
  if (packet.stream_index != video_.index) return {};
  // Recordings that were joined with cat are flagged at the seam, a packet or two before their stamps start over.
  constexpr int kSeamPackets = 3;
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && until_verdict_ == 0) until_verdict_ = kSeamPackets;
  if (packet.dts != AV_NOPTS_VALUE && packet.dts < std::exchange(last_decode_stamp_, packet.dts)) until_verdict_ = 0;
  return until_verdict_ > 0 && --until_verdict_ == 0 ? "packets are missing" : "";
}

// FFmpeg flags the last packet of most files that are cut off, but says nothing of Y4M and Matroska.
std::string DamageCheck::at_end() const {
  constexpr double kLeastMissingSeconds = 0.5;
  const AVFormatContext& file = demuxer_.file();
  const bool y4m = std::string_view{file.iformat->name} == "yuv4mpegpipe";
  if (until_verdict_ > 0 || (y4m && last_byte_ > 0 && avio_tell(file.pb) > last_byte_))
    return "it is cut off in the middle of a frame";

  const std::int64_t stated = demuxer_.stated_bytes();
  if (stated == 0) return {};
  const std::int64_t size = std::max(avio_size(file.pb), avio_tell(file.pb));
  if (size < stated) return fmt::format("it is cut off at {} of at least {} bytes", size, stated);
  // Either sign alone is innocent: a last frame may stay on screen for long, and an index may be large.
  const double length = to_seconds(file.duration, AV_TIME_BASE_Q);
  const std::int64_t largest_index = 4096 + stated / 10;
  const bool ends_early = reached_ + kLeastMissingSeconds < length && last_byte_ + largest_index < stated;
  return ends_early ? fmt::format("nothing can be read after {:.2f} of {:.2f} s", reached_, length) : "";
}

}  // namespace rpca::io
