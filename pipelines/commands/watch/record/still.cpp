#include "commands/watch/record/still.hpp"

#include <algorithm>
#include <cmath>

#include "commands/common/overlay.hpp"
#include "io/frames/convert.hpp"
#include "io/write/file_kinds.hpp"
#include "io/write/muxer.hpp"

namespace rpca::cli {

std::string draw_jpeg(const Still& still) {
  const io::FrameInfo& source = still.frame.info();
  const double stretch = source.aspect.num > 0 ? std::clamp(av_q2d(source.aspect), 0.25, 4.0) : 1;
  const int width = std::max(1, static_cast<int>(std::lround(source.format.width * stretch)));
  const io::FrameInfo info = io::find_file_kind(".jpg")->fit(source.resized(width, source.format.height));
  io::VideoFrame picture = io::convert(still.frame, info);
  if (picture.av().data[0] == still.frame.av().data[0]) picture = io::VideoFrame{info, picture.view()};
  Overlay{picture, source.format}.draw_tracks(still.boxes);

  constexpr int kQuantiser = 4;  // of 1 to 31: a quarter of the best one's bytes, and no loss that a phone shows
  const io::Owned<AVCodecContext> encoder = io::new_encoder("mjpeg");
  const io::Owned<AVFrame> pixels = io::own(av_frame_clone(&picture.av()));
  encoder->width = info.format.width;
  encoder->height = info.format.height;
  pixels->format = encoder->pix_fmt = AV_PIX_FMT_YUVJ420P;
  pixels->color_range = encoder->color_range = AVCOL_RANGE_JPEG;
  pixels->quality = encoder->global_quality = kQuantiser * FF_QP2LAMBDA;
  encoder->time_base = {1, 1};
  io::check(avcodec_open2(encoder.get(), nullptr, io::AvOptions{"flags=+qscale+bitexact huffman=default"}.get()));
  io::check(avcodec_send_frame(encoder.get(), pixels.get()));
  io::check(avcodec_send_frame(encoder.get(), nullptr));
  const io::Owned<AVPacket> packet = io::own(av_packet_alloc());
  io::check(avcodec_receive_packet(encoder.get(), packet.get()));
  return {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)};
}

}  // namespace rpca::cli
