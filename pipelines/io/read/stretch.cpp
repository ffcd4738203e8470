#include "io/read/stretch.hpp"

#include <utility>

#include "io/frames/convert.hpp"
#include "io/frames/orientation.hpp"

namespace rpca::io {

void StretchDecoder::start(const VideoFrame& head) {
  if (std::exchange(codec_, head.stretch->codec) == head.stretch->codec) {
    decoder_->flush();
  } else {
    decoder_.emplace(*codec_, AV_TIME_BASE_Q, thread_option(threads_));
  }
  head_ = head;
  sent_ = 0;
  losses_ = {};
}

std::optional<VideoFrame> StretchDecoder::next() {
  while (head_) {
    const Stretch& stretch = *head_->stretch;
    if (Owned<AVFrame> decoded = decoder_->receive()) {
      const auto index = static_cast<std::size_t>(decoded->pts);
      if (index < stretch.pieces.size() && stretch.shows(stretch.pieces[index]))
        return place(std::move(decoded), stretch.pieces[index]);
    } else if (sent_ <= stretch.pieces.size()) {
      feed();
    } else {
      head_.reset();
    }
  }
  return std::nullopt;
}

// A packet's index takes the place of its stamp, which not every file has.
void StretchDecoder::feed() {
  const std::vector<Stretch::Piece>& pieces = head_->stretch->pieces;
  const std::size_t index = sent_++;
  if (index == pieces.size()) return decoder_->send(nullptr);
  const Owned<AVPacket> packet = own(av_packet_clone(pieces[index].packet.get()));
  packet->pts = static_cast<std::int64_t>(index);
  losses_.note_packet(*packet, packet->pts, codec_->codec_id);
  decoder_->send(packet.get(), packet->pts);
}

VideoFrame StretchDecoder::place(Owned<AVFrame> decoded, const Stretch::Piece& piece) {
  const double time = in_whole_microseconds(head_->time + piece.time);
  if (is_patched(*decoded) && piece.time > 0 && !first_flaw_) first_flaw_ = time;
  const bool damaged = losses_.is_damaged(*decoded, false, time);
  decoded->sample_aspect_ratio = head_->stretch->aspect;
  VideoFrame frame =
      convert(turned(decoder_->to_video_frame(std::move(decoded)), head_->stretch->orientation), head_->info());
  frame.set_rate(head_->info().rate);
  frame.time = time;
  frame.duration = piece.duration;
  frame.damaged = damaged;
  return frame;
}

}  // namespace rpca::io
