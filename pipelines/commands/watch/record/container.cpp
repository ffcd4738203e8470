#include "commands/watch/record/container.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace rpca::cli {
namespace {

constexpr std::array kMp4Sounds{AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_OPUS};
constexpr std::array kWebmSounds{AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS};
constexpr std::array kMatroskaSounds{AV_CODEC_ID_AAC,       AV_CODEC_ID_MP3,      AV_CODEC_ID_MP2,
                                     AV_CODEC_ID_OPUS,      AV_CODEC_ID_VORBIS,   AV_CODEC_ID_AC3,
                                     AV_CODEC_ID_EAC3,      AV_CODEC_ID_FLAC,     AV_CODEC_ID_PCM_U8,
                                     AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_ALAW, AV_CODEC_ID_PCM_MULAW};

// The header waits for the first fragment, so that it can say by how much B-frames delay the video.
constexpr Container kMp4{".mp4", "mp4", "movflags=delay_moov+default_base_moof frag_duration=250000", kMp4Sounds,
                         "aac"};
constexpr Container kWebm{".webm", "webm", "cluster_time_limit=250", kWebmSounds, "libopus"};
constexpr Container kMatroska{".mkv", "matroska", "cluster_time_limit=250", kMatroskaSounds, "aac"};

/// What a decoder is told beforehand. Streams with start codes repeat it among their frames, so there it may change.
std::string_view fixed_header(const AVCodecParameters& codec) {
  const std::string_view header{reinterpret_cast<const char*>(codec.extradata),
                                static_cast<std::size_t>(codec.extradata_size)};
  const bool has_start_code =
      header.starts_with(std::string_view{"\0\0\1", 3}) || header.starts_with(std::string_view{"\0\0\0\1", 4});
  return has_start_code ? std::string_view{} : header;
}

bool is_native_to_matroska(AVCodecID codec) {
  return avformat_query_codec(av_guess_format("matroska", nullptr, nullptr), codec, FF_COMPLIANCE_NORMAL) == 1;
}

}  // namespace

const Container& container_for(const Shot& frame) {
  switch (frame.packet() != nullptr ? frame.packet()->codec->codec_id : AV_CODEC_ID_H264) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
    case AV_CODEC_ID_AV1:
      return kMp4;
    case AV_CODEC_ID_VP8:
    case AV_CODEC_ID_VP9:
      return kWebm;
    default:
      return kMatroska;
  }
}

bool can_copy(const AVCodecParameters& video) {
  return video.codec_id != AV_CODEC_ID_RAWVIDEO && is_native_to_matroska(video.codec_id);
}

bool same_track(const Shot& one, const Shot& other) {
  if (one.content.index() != other.content.index()) return false;
  if (one.packet() == nullptr) {
    return std::get<io::VideoFrame>(one.content).format() == std::get<io::VideoFrame>(other.content).format();
  }
  const auto track = [](const io::Packet& packet) {
    const AVCodecParameters& codec = *packet.codec;
    return std::tuple{codec.codec_id, codec.width,        codec.height, codec.sample_rate, codec.ch_layout.nb_channels,
                      packet.display, fixed_header(codec)};
  };
  return track(*one.packet()) == track(*other.packet());
}

int add_copied_stream(io::Muxer& muxer, const AVCodecParameters& codec, const io::DisplayMatrix& display) {
  const AVRational unit{1, codec.sample_rate > 0 ? codec.sample_rate : 90'000};
  const int index = muxer.add_stream(codec, unit, {0, 1});
  AVStream& stream = *muxer.context().streams[index];
  // Safari plays no other kind of H.265.
  if (codec.codec_id == AV_CODEC_ID_HEVC) stream.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  if (codec.codec_id == AV_CODEC_ID_PRORES) stream.codecpar->codec_tag = codec.codec_tag;  // it names the profile
  io::set_display_matrix(stream, display);
  return index;
}

}  // namespace rpca::cli
