#include "io/read/connection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rpca::io {
namespace {

using namespace std::chrono_literals;

// Frames that may wait for the decoder. Past that, the rest of a group of pictures is recorded but not decoded.
constexpr std::size_t kMaxBacklog = 50;
constexpr std::size_t kMaxQueuedBytes = std::size_t{64} << 20;
// A camera may be minutes from its next key frame.
constexpr auto kLongestKeyInterval = 180s;

// FFmpeg takes the transport as an option, and not as a letter of the scheme.
Address with_plain_scheme(Address address) {
  const bool lettered =
      address.kind == Address::Kind::kRtsp && !address.url.starts_with("rtsp:") && !address.url.starts_with("rtsps:");
  if (lettered) address.url.erase(address.url.find(':') - 1, 1);
  return address;
}

std::string rtsp_options(std::string_view url, bool udp) {
  const char letter = url[url.find(':') - 1];
  // TCP comes first because it loses nothing.
  const char* transport = letter == 't'          ? "tcp"
                          : letter == 'h'        ? "http"
                          : letter == 'u' || udp ? "udp+udp_multicast"
                                                 : "tcp+udp+udp_multicast";
  return std::string{"allowed_media_types=video rtsp_flags=prefer_tcp max_delay=200000 rtsp_transport="} + transport;
}

}  // namespace

double CameraClock::time_of(double stamp) {
  constexpr double kLongestReorder = 2;
  constexpr double kLongestLead = 5;
  const auto now = std::chrono::steady_clock::now();
  const double expected = latest_ + std::chrono::duration<double>{now - last_arrival_.value_or(now)}.count();
  double time = stamp + offset_;
  if (std::isnan(time) || time < latest_ - kLongestReorder || time > expected + kLongestLead) time = expected;
  if (!std::isnan(stamp)) offset_ = time - stamp;
  last_arrival_ = now;
  latest_ = std::max(latest_, time);
  return time;
}

Connection::Connection(const Address& address, const ReadOptions& options, CameraClock& clock)
    : address_{address},
      options_{options},
      clock_{clock},
      demuxer_{with_plain_scheme(address), [this] { return closing_ || options_.stop(); }, options.timeout} {}

bool Connection::open(bool second_choice) {
  if (address_.kind == Address::Kind::kDevice) {
    demuxer_.open("v4l2", second_choice ? "" : "input_format=mjpeg");
  } else if (address_.kind == Address::Kind::kRtsp) {
    if (address_.url.starts_with("rtsps") && !rtsp_checks_certificates()) {
      throw std::runtime_error("rtsps:// needs FFmpeg 8 or later, since earlier ones do not check the certificate");
    }
    demuxer_.open("rtsp", rtsp_options(address_.url, second_choice));
  } else {
    const std::string type = demuxer_.request();
    if (type.starts_with("text/html"))
      throw std::runtime_error("it is a web page; give the address of the stream itself");
    if (!type.starts_with("multipart/")) return false;
    // Cameras get the headers of the parts wrong in many ways, so only the JPEGs' own markers are followed.
    demuxer_.open("mjpeg");
  }
  const AVStream& video = demuxer_.video();
  // Threads that take a frame each would hold frames back.
  decoder_.emplace(*video.codecpar, AV_TIME_BASE_Q, "threads=auto thread_type=slice");
  video_ = &video;
  if (address_.kind != Address::Kind::kHttp && video.avg_frame_rate.num > 0) rate_ = video.avg_frame_rate;
  header_.assign(video.codecpar->extradata, video.codecpar->extradata + video.codecpar->extradata_size);
  AVBSFContext* finder = nullptr;
  check(av_bsf_alloc(av_bsf_get_by_name("extract_extradata"), &finder));
  header_finder_.reset(finder);
  finder->par_in->codec_id = video.codecpar->codec_id;
  if (av_bsf_init(finder) < 0) header_finder_.reset();  // the codec has no such header
  last_frame_ = Clock::now();
  clock_.reconnect();
  receiver_ = std::jthread{[this] { receive(); }};
  return true;
}

void Connection::receive() {
  std::string fault = "it ended the stream";
  try {
    while (Owned<AVPacket> packet = demuxer_.read()) {
      if (closing_) break;
      if (packet->stream_index != video_->index) continue;
      // MJPEG has only the stamps that FFmpeg makes up.
      const double stamp = address_.kind == Address::Kind::kHttp ? NAN : to_seconds(packet->pts, video_->time_base);
      packet->pts = std::llround(clock_.time_of(stamp) * AV_TIME_BASE);
      packet->dts = AV_NOPTS_VALUE;
      const std::scoped_lock lock{mutex_};
      queued_bytes_ += packet->size;
      queue_.push_back(std::move(packet));
      for (; queued_bytes_ > kMaxQueuedBytes && queue_.size() > 1; queue_.pop_front()) {
        queued_bytes_ -= queue_.front()->size;
        overflowed_ = true;
      }
      arrived_.notify_one();
    }
  } catch (const std::exception& error) {
    fault = error.what();
  }
  const std::scoped_lock lock{mutex_};
  fault_ = fault;
}

Owned<AVPacket> Connection::take() {
  std::unique_lock lock{mutex_};
  if (!arrived_.wait_for(lock, 50ms, [this] { return !queue_.empty(); })) {
    if (!fault_.empty()) throw std::runtime_error(fault_);
    return nullptr;
  }
  Owned<AVPacket> packet = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= packet->size;
  // Without a key frame, decoders give grey or smeared pictures, which the model must not learn.
  if (std::exchange(overflowed_, false) || queue_.size() >= kMaxBacklog) {
    awaiting_key_ = fell_behind_ = true;
  } else if ((packet->flags & AV_PKT_FLAG_KEY) != 0) {
    awaiting_key_ = false;
  }
  return packet;
}

Arrival Connection::poll() {
  Owned<AVFrame> decoded;
  while (!(decoded = decoder_->receive())) {
    if (Clock::now() - last_frame_ > std::chrono::duration<double>{options_.timeout} + kLongestKeyInterval) {
      throw std::runtime_error("its video cannot be decoded");
    }
    Owned<AVPacket> packet = take();
    if (!packet) return {};
    if (!awaiting_key_) decoder_->send(packet.get());
    if (options_.on_packet && decoder_->context().codec_id != AV_CODEC_ID_RAWVIDEO) keep(std::move(packet));
  }
  last_frame_ = Clock::now();
  const double time = to_seconds(decoded->best_effort_timestamp, AV_TIME_BASE_Q);
  VideoFrame frame = decoder_->to_video_frame(std::move(decoded));
  // Only these two state their rate in the stream.
  const AVCodecContext& codec = decoder_->context();
  const bool stated =
      (codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC) && codec.framerate.num > 0;
  frame.set_rate(stated ? codec.framerate : rate_);
  frame.time = time;
  frame.duration = 1 / av_q2d(frame.info().rate);
  return {.frame = std::move(frame), .packets = release_kept()};
}

void Connection::keep(Owned<AVPacket> packet) {
  if (header_finder_) {
    const Owned<AVPacket> copy = own(av_packet_clone(packet.get()));
    std::size_t size = 0;
    if (av_bsf_send_packet(header_finder_.get(), copy.get()) >= 0 &&
        av_bsf_receive_packet(header_finder_.get(), copy.get()) >= 0) {
      const std::uint8_t* found = av_packet_get_side_data(copy.get(), AV_PKT_DATA_NEW_EXTRADATA, &size);
      if (found != nullptr) header_.assign(found, found + size);
    }
  }
  if (decoder_->context().codec_id == AV_CODEC_ID_MJPEG) {
    // Over HTTP, the header of the next part comes with a picture.
    const std::string_view bytes{reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)};
    const std::size_t begin = bytes.find("\xff\xd8");
    const std::size_t end = bytes.rfind("\xff\xd9");
    if (end == std::string_view::npos || begin > end) return;
    packet->data += begin;
    packet->size = static_cast<int>(end + 2 - begin);
  }
  const double time = to_seconds(packet->pts, AV_TIME_BASE_Q);
  kept_.push_back({std::move(packet), nullptr, time});
}

std::vector<Packet> Connection::release_kept() {
  if (kept_.empty()) return {};
  const std::shared_ptr<AVCodecParameters> codec = own(avcodec_parameters_alloc());
  check(avcodec_parameters_from_context(codec.get(), &decoder_->context()));
  av_freep(static_cast<void*>(&codec->extradata));
  codec->extradata = static_cast<std::uint8_t*>(av_mallocz(header_.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  if (codec->extradata == nullptr) throw std::bad_alloc{};
  codec->extradata_size = static_cast<int>(header_.size());
  std::ranges::copy(header_, codec->extradata);
  for (Packet& packet : kept_) packet.codec = codec;
  return std::exchange(kept_, {});
}

}  // namespace rpca::io
