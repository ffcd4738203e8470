#pragma once

#include <cmath>
#include <cstdint>
#include <set>

#include "io/read/decoder.hpp"

namespace rpca::io {

/// Tells which frames a loss has spoilt: all from the loss to the next whole key frame.
///
/// Spoilt frames raise no alarm, so this is bounded. A loss is forgotten after kLongestDamage seconds, for streams that
/// have few key frames or none. And it marks no more than that many seconds beyond those that were whole, for streams
/// that lose packets all the time.
class LossWatch {
 public:
  static constexpr double kLongestDamage = 10;

  /// For each packet that the decoder gets, under the same number.
  void note_packet(const AVPacket& packet, std::int64_t number, AVCodecID codec);
  /// For each frame that it gives. `refused` is whether it has refused a packet since the last.
  [[nodiscard]] bool is_damaged(const AVFrame& frame, bool refused, double time);

 private:
  std::set<std::int64_t> keys_;      // the numbers of packets whose frames have not come yet
  std::set<std::int64_t> suspects_;  // likewise
  bool follows_flag_ = false;
  bool has_begun_ = false;
  std::int64_t last_decode_stamp_ = AV_NOPTS_VALUE;

  double last_loss_ = -INFINITY;  // since the last whole key frame
  double last_time_ = NAN;
  double allowance_ = kLongestDamage;
};

}  // namespace rpca::io
