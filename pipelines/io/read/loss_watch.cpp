#include "io/read/loss_watch.hpp"

#include <algorithm>
#include <utility>

namespace rpca::io {
namespace {

/// Returns whether there were any.
bool erase_up_to(std::set<std::int64_t>& numbers, std::int64_t last) {
  const std::size_t count = numbers.size();
  numbers.erase(numbers.begin(), numbers.upper_bound(last));
  return numbers.size() < count;
}

}  // namespace

void LossWatch::note_packet(const AVPacket& packet, std::int64_t number, AVCodecID codec) {
  const bool key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
  const bool flagged = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  // FFmpeg's parsers pass the flag on one packet early. So they do where recordings were joined with cat, which costs
  // nothing if the stamps start over with a key frame.
  const bool seam = packet.dts != AV_NOPTS_VALUE && packet.dts < std::exchange(last_decode_stamp_, packet.dts) && key;
  const bool announced = std::exchange(follows_flag_, flagged) && !seam;
  // H.265's decoder makes up the pictures that it lacks, and says nothing.
  const bool headless = !std::exchange(has_begun_, true) && !key && codec == AV_CODEC_ID_HEVC;
  if (flagged || announced || headless) suspects_.insert(number);
  if (key) keys_.insert(number);
}

bool LossWatch::is_damaged(const AVFrame& frame, bool refused, double time) {
  const std::int64_t number = packet_number(frame);
  const bool whole_key = keys_.contains(number) && !suspects_.contains(number) && !is_patched(frame);
  erase_up_to(keys_, number);
  if (erase_up_to(suspects_, number) || refused || is_patched(frame)) last_loss_ = time;
  if (whole_key) last_loss_ = -INFINITY;

  const bool spoilt = time - last_loss_ < kLongestDamage;
  const bool marked = spoilt && allowance_ > 0;
  const double step = std::fmax(time - std::exchange(last_time_, time), 0);
  allowance_ = std::clamp(allowance_ + (spoilt ? -step : step), 0.0, kLongestDamage);
  return marked;
}

}  // namespace rpca::io
