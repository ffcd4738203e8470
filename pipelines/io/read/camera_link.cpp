#include "io/read/camera_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "io/read/demuxer.hpp"
#include "io/read/jpeg_cutter.hpp"

namespace rpca::io {
namespace {

using LinkClock = std::chrono::steady_clock;

constexpr double kSnapshotRate = 2;
constexpr std::size_t kLargestSnapshot = std::size_t{64} << 20;

std::string rtsp_options(std::string_view url, bool udp, bool sound) {
  const char letter = url[url.find(':') - 1];
  // TCP comes first because it loses nothing.
  const char* transport = letter == 't' || letter == 's' ? "tcp"
                          : letter == 'h'                ? "http"
                          : letter == 'u' || udp         ? "udp+udp_multicast"
                                                         : "tcp+udp+udp_multicast";
  // Cameras drop packets before they send them by TCP, and FFmpeg looks for gaps only where it has a queue.
  const char* queue = letter == 'u' || udp ? "" : "reorder_queue_size=16";
  return fmt::format("allowed_media_types=video{} rtsp_flags=prefer_tcp max_delay=200000 rtsp_transport={} {}",
                     sound ? "+audio" : "", transport, queue);
}

std::string device_options(const ReadOptions& options, bool raw) {
  std::string text = raw ? "" : " input_format=mjpeg";
  if (options.width > 0) text += fmt::format(" video_size={}x{}", options.width, options.height);
  if (options.frame_rate > 0) text += fmt::format(" framerate={:f}", options.frame_rate);
  return text;
}

/// RTSP and V4L2.
class DemuxedLink final : public CameraLink {
 public:
  DemuxedLink(const Address& address, const ReadOptions& options, bool second_choice)
      : demuxer_{address, options}, timeout_{options.timeout} {
    const bool wants_sound = options.on_packet && options.sound_packets;
    if (address.kind == Address::Kind::kDevice) {
      demuxer_.open("v4l2", device_options(options, second_choice));
    } else {
      demuxer_.open("rtsp", rtsp_options(address.url, second_choice, wants_sound));
    }
    const AVStream& stream = demuxer_.video();
    video_index_ = stream.index;
    video = copy_of(*stream.codecpar);
    unit = stream.time_base;
    if (stream.avg_frame_rate.num > 0) rate = stream.avg_frame_rate;
    if (wants_sound) sound = demuxer_.sound();
  }

  Owned<AVPacket> read() override {
    while (Owned<AVPacket> packet = demuxer_.read()) {
      if (packet->stream_index == video_index_) {
        last_video_ = LinkClock::now();
        if (demuxer_.take_loss()) packet->flags |= AV_PKT_FLAG_CORRUPT;
        // FFmpeg counts RTP's stamps from the first frame, and its parser loses that one's.
        if (!std::exchange(has_video_, true) && packet->pts == AV_NOPTS_VALUE) packet->pts = 0;
        packet->stream_index = 0;
        return packet;
      }
      if (LinkClock::now() - last_video_ > timeout_) throw std::runtime_error(describe_silence(timeout_.count()));
      if (sound != nullptr && packet->stream_index == sound->index) {
        packet->stream_index = 1;
        return packet;
      }
    }
    return nullptr;
  }

 private:
  Demuxer demuxer_;
  std::chrono::duration<double> timeout_;
  int video_index_ = 0;
  bool has_video_ = false;
  LinkClock::time_point last_video_ = LinkClock::now();
};

Owned<AVCodecParameters> picture_codec(AVCodecID id) {
  Owned<AVCodecParameters> codec = own(avcodec_parameters_alloc());
  codec->codec_type = AVMEDIA_TYPE_VIDEO;
  codec->codec_id = id;
  return codec;
}

Owned<AVPacket> picture_packet(std::string_view bytes) {
  Owned<AVPacket> packet = own(av_packet_alloc());
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
  std::ranges::copy(bytes, packet->data);
  packet->flags = AV_PKT_FLAG_KEY;
  return packet;
}

class MjpegLink final : public CameraLink {
 public:
  MjpegLink(std::unique_ptr<Demuxer> answer, double timeout) : answer_{std::move(answer)}, timeout_{timeout} {
    video = picture_codec(AV_CODEC_ID_MJPEG);
    comes_in_bursts = true;
  }

  Owned<AVPacket> read() override {
    answer_->start_waiting(timeout_);
    for (;;) {
      if (const std::optional<std::string> picture = cutter_.next()) return picture_packet(*picture);
      const std::string_view bytes = answer_->read_answer();
      if (bytes.empty()) return nullptr;
      cutter_.add(bytes);
    }
  }

 private:
  std::unique_ptr<Demuxer> answer_;
  double timeout_;
  JpegCutter cutter_;
};

/// An address that gives one picture each time it is asked.
class SnapshotLink final : public CameraLink {
 public:
  SnapshotLink(std::unique_ptr<Demuxer> answer, std::string type, AVCodecID codec, Address address, ReadOptions options)
      : answer_{std::move(answer)}, type_{std::move(type)}, address_{std::move(address)}, options_{std::move(options)} {
    video = picture_codec(codec);
    rate = to_fraction(options_.frame_rate > 0 ? options_.frame_rate : kSnapshotRate);
  }

  Owned<AVPacket> read() override {
    if (!answer_) ask_again();
    std::string picture;
    for (std::string_view bytes; !(bytes = answer_->read_answer()).empty();) {
      picture += bytes;
      if (picture.size() > kLargestSnapshot) throw std::runtime_error("its picture has more than 64 MiB");
    }
    answer_.reset();
    if (picture.empty()) throw std::runtime_error("its picture is empty");
    return picture_packet(picture);
  }

 private:
  void ask_again() {
    const std::chrono::duration<double> interval{1 / av_q2d(rate)};
    while (LinkClock::now() - asked_ < interval && !options_.stop()) {
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    asked_ = LinkClock::now();
    answer_ = std::make_unique<Demuxer>(address_, options_);
    if (answer_->request() != type_) throw std::runtime_error("it answers with no picture");
  }

  std::unique_ptr<Demuxer> answer_;
  std::string type_;
  Address address_;
  ReadOptions options_;
  LinkClock::time_point asked_ = LinkClock::now();
};

AVCodecID snapshot_codec(std::string_view type) {
  if (type.starts_with("image/jp")) return AV_CODEC_ID_MJPEG;
  if (type.starts_with("image/png")) return AV_CODEC_ID_PNG;
  if (type.starts_with("image/webp")) return AV_CODEC_ID_WEBP;
  return type.starts_with("image/bmp") ? AV_CODEC_ID_BMP : AV_CODEC_ID_NONE;
}

}  // namespace

std::unique_ptr<CameraLink> open_camera_link(const Address& address, const ReadOptions& options, bool second_choice) {
  if (address.kind != Address::Kind::kHttp) return std::make_unique<DemuxedLink>(address, options, second_choice);
  auto answer = std::make_unique<Demuxer>(address, options);
  const std::string type = answer->request();
  if (type.starts_with("text/html"))
    throw std::runtime_error("it is a web page; give the address of the stream itself");
  if (type.starts_with("multipart/")) return std::make_unique<MjpegLink>(std::move(answer), options.timeout);
  const AVCodecID codec = snapshot_codec(type);
  if (codec == AV_CODEC_ID_NONE) return nullptr;
  return std::make_unique<SnapshotLink>(std::move(answer), type, codec, address, options);
}

}  // namespace rpca::io
