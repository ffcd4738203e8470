#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "io/frames/video_frame.hpp"

namespace rpca::io {

/// Makes a stream's packets fit to be copied into a file: it finds their parameters and both of their times.
///
/// Cameras state neither size nor decoding times, and many files state no times to show a frame at. So a packet waits
/// until the decoder has told what it lacks.
class PacketCopier {
 public:
  PacketCopier(const AVCodecParameters& video, const DisplayMatrix& display);

  /// In decoding order, and numbered as for the decoder. `stamp` is its source's, in seconds, and `time` is NaN unless
  /// it is known without the frame. Returns whether it is a key frame whose parameters the decoder has yet to tell.
  bool add(const AVPacket& packet, std::int64_t number, double stamp, double time = NAN);
  /// The decoder has given `frame`, whose `stamp` is now known to mean `time`.
  void note_frame(const AVCodecContext& decoder, const AVFrame& frame, double stamp, double time, double duration);
  /// Appends the packets that are complete, or at the end all that are left. The first is a key frame.
  void release(std::vector<Packet>& packets, bool at_end = false);

 private:
  struct Held {
    std::shared_ptr<const AVPacket> bytes;
    std::int64_t number;
    double stamp;
    double time;
    double duration;
    std::shared_ptr<const std::vector<std::uint8_t>> header;
  };

  bool find_header(const AVPacket& packet);
  void describe(const Held& held);
  double decode_time_of(double time);

  DisplayMatrix display_;
  Owned<AVBSFContext> header_finder_;
  std::shared_ptr<const std::vector<std::uint8_t>> header_;  // the latest parameter sets
  std::deque<Held> held_;
  std::int64_t header_number_ = -1;  // of the key frame that brought them

  Owned<AVCodecParameters> decoded_;  // as of the last frame
  std::int64_t last_shown_ = -1;      // a packet's number
  double shift_ = NAN;                // from stamps to times
  double duration_ = 0;

  std::shared_ptr<const AVCodecParameters> codec_;
  std::size_t depth_ = 0;          // how many frames the decoder holds back
  std::multiset<double> unshown_;  // their times
  double last_decode_time_ = -INFINITY;
};

/// The parameters of a sound stream, and its packets with times that rise.
class SoundCopier {
 public:
  explicit SoundCopier(const AVStream& stream);

  /// Leaves out a packet that has no time, or does not follow the last.
  void copy(const AVPacket& packet, double time, std::vector<Packet>& packets);

 private:
  std::shared_ptr<const AVCodecParameters> codec_;
  AVRational unit_;
  double last_time_ = -INFINITY;
};

}  // namespace rpca::io
