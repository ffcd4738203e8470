#include "io/read/packet_copier.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace rpca::io {
namespace {

constexpr std::size_t kDeepestReorder = 16;  // frames, in H.264 and H.265

std::shared_ptr<const std::vector<std::uint8_t>> shared_bytes(const std::uint8_t* bytes, std::size_t size) {
  return std::make_shared<const std::vector<std::uint8_t>>(bytes, bytes + size);
}

std::span<const std::uint8_t> extradata_of(const AVCodecParameters& codec) {
  return {codec.extradata, static_cast<std::size_t>(codec.extradata_size)};
}

std::shared_ptr<const AVPacket> without_side_data(const AVPacket& packet) {
  Owned<AVPacket> copy = own(av_packet_clone(&packet));
  av_packet_free_side_data(copy.get());
  copy->flags &= AV_PKT_FLAG_KEY;
  return copy;
}

}  // namespace

PacketCopier::PacketCopier(const AVCodecParameters& video, const DisplayMatrix& display)
    : display_{display}, header_{shared_bytes(video.extradata, video.extradata_size)} {
  // Only a stream with start codes has its parameter sets among its frames.
  if (!header_->empty() && header_->front() != 0) return;
  AVBSFContext* finder = nullptr;
  check(av_bsf_alloc(av_bsf_get_by_name("extract_extradata"), &finder));
  header_finder_.reset(finder);
  finder->par_in->codec_id = video.codec_id;
  if (av_bsf_init(finder) < 0) header_finder_.reset();  // the codec has no such header
}

bool PacketCopier::add(const AVPacket& packet, std::int64_t number, double stamp, double time) {
  const bool key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
  if (key && (find_header(packet) || header_number_ < 0)) header_number_ = number;
  if (header_number_ >= 0 && packet.size > 0)
    held_.push_back({without_side_data(packet), number, stamp, time, 0, header_});
  return key && last_shown_ < header_number_;
}

bool PacketCopier::find_header(const AVPacket& packet) {
  const Owned<AVPacket> copy = own(av_packet_clone(&packet));
  if (header_finder_ && (av_bsf_send_packet(header_finder_.get(), copy.get()) < 0 ||
                         av_bsf_receive_packet(header_finder_.get(), copy.get()) < 0)) {
    return false;
  }
  std::size_t size = 0;
  const std::uint8_t* found = av_packet_get_side_data(copy.get(), AV_PKT_DATA_NEW_EXTRADATA, &size);
  if (found == nullptr || std::ranges::equal(*header_, std::span{found, size})) return false;
  header_ = shared_bytes(found, size);
  return true;
}

void PacketCopier::note_frame(const AVCodecContext& decoder, const AVFrame& frame, double stamp, double time,
                              double duration) {
  if (!decoded_) decoded_ = own(avcodec_parameters_alloc());
  check(avcodec_parameters_from_context(decoded_.get(), &decoder));
  decoded_->width = frame.width;
  decoded_->height = frame.height;
  decoded_->sample_aspect_ratio = frame.sample_aspect_ratio;
  depth_ = std::max<std::size_t>(depth_, decoder.has_b_frames);
  duration_ = duration;
  if (std::isnan(shift_)) shift_ = time - stamp;

  const std::int64_t number = packet_number(frame);
  last_shown_ = std::max(last_shown_, number);
  auto source = std::ranges::find(held_, number, &Held::number);
  // VP9 and AV1 have packets that only show an earlier picture.
  if (source == held_.end() || !std::isnan(source->time)) source = std::ranges::find(held_, stamp, &Held::stamp);
  if (source != held_.end() && std::isnan(source->time)) std::tie(source->time, source->duration) = {time, duration};
}

void PacketCopier::release(std::vector<Packet>& packets, bool at_end) {
  for (; decoded_ && !held_.empty(); held_.pop_front()) {
    Held& held = held_.front();
    if (last_shown_ < header_number_ && held.number >= header_number_ && !at_end) return;
    if (std::isnan(held.time)) {
      // It is damaged, hidden or a second field, if no frame has come of it by now.
      if (!at_end && last_shown_ - held.number <= std::int64_t{kDeepestReorder}) return;
      held.time = held.stamp + shift_;
      if (std::isnan(held.time)) held.time = std::fmax(last_decode_time_, 0);
    } else if (!std::isnan(held.stamp)) {
      shift_ = held.time - held.stamp;
    }
    describe(held);
    const double decode_time = decode_time_of(held.time);
    packets.push_back({.bytes = held.bytes,
                       .codec = codec_,
                       .time = std::max(held.time, decode_time),
                       .decode_time = decode_time,
                       .duration = held.duration > 0 ? held.duration : duration_,
                       .display = display_});
  }
}

void PacketCopier::describe(const Held& held) {
  const auto shape = [](const AVCodecParameters& codec) { return std::tuple{codec.width, codec.height, codec.format}; };
  if (codec_ && (held.bytes->flags & AV_PKT_FLAG_KEY) == 0) return;
  if (codec_ && shape(*codec_) == shape(*decoded_) && std::ranges::equal(extradata_of(*codec_), *held.header)) return;
  Owned<AVCodecParameters> codec = copy_of(*decoded_);
  av_freep(static_cast<void*>(&codec->extradata));
  codec->extradata = static_cast<std::uint8_t*>(av_mallocz(held.header->size() + AV_INPUT_BUFFER_PADDING_SIZE));
  if (codec->extradata == nullptr) throw std::bad_alloc{};
  codec->extradata_size = static_cast<int>(held.header->size());
  std::ranges::copy(*held.header, codec->extradata);
  codec_ = std::move(codec);
}

// A packet is decoded when the frame that it pushes out of the decoder is shown.
double PacketCopier::decode_time_of(double time) {
  const bool full = unshown_.size() >= depth_;
  // Not every stream says how far it reorders.
  if (full && time < last_decode_time_ - duration_ / 2 && depth_ < kDeepestReorder) ++depth_;
  unshown_.insert(time);
  double decode_time = *unshown_.begin();
  if (unshown_.size() > depth_) {
    unshown_.erase(unshown_.begin());
  } else {
    decode_time -= duration_ * static_cast<double>(depth_ + 1 - unshown_.size());
  }
  return last_decode_time_ = std::max(decode_time, last_decode_time_ + Packet::kLeastStep);
}

SoundCopier::SoundCopier(const AVStream& stream) : codec_{copy_of(*stream.codecpar)}, unit_{stream.time_base} {}

void SoundCopier::copy(const AVPacket& packet, double time, std::vector<Packet>& packets) {
  if (!(time >= last_time_ + Packet::kLeastStep) || packet.size == 0) return;
  last_time_ = time;
  packets.push_back({.bytes = without_side_data(packet),
                     .codec = codec_,
                     .time = time,
                     .decode_time = time,
                     .duration = to_seconds(packet.duration, unit_)});
}

}  // namespace rpca::io
