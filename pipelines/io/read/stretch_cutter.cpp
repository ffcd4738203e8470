#include "io/read/stretch_cutter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/frames/orientation.hpp"

namespace rpca::io {
namespace {

using Entry = StretchCutter::Entry;

constexpr std::size_t kMostStretchBytes = std::size_t{256} << 20;

std::size_t head_threads(int wanted) {
  constexpr std::size_t kMost = 8;
  if (wanted == 1) return 0;
  return std::clamp<std::size_t>(wanted > 0 ? wanted : av_cpu_count(), 1, kMost);
}

// Null unless the packet is a whole picture by itself. An encoder that renews a stripe at a time marks others as keys.
Owned<AVFrame> decode_alone(Decoder& decoder, const AVPacket& key) {
  decoder.flush();
  decoder.objected = false;
  decoder.send(&key);
  Owned<AVFrame> frame = decoder.receive();
  if (!frame) {
    decoder.send(nullptr);
    frame = decoder.receive();
  }
  const bool is_predicted = frame && (frame->pict_type == AV_PICTURE_TYPE_P || frame->pict_type == AV_PICTURE_TYPE_B);
  return is_predicted || decoder.objected ? nullptr : std::move(frame);
}

// In an open GOP, the last frames before a key frame come after it in the file. This gives the key and those, or none.
std::vector<Entry> leading_frames(const std::vector<Entry>& entries) {
  std::vector<Entry> leading;
  for (const Entry& entry : entries) {
    if (!entry.is_video) continue;
    if (!leading.empty() && entry.stamp >= leading.front().stamp) break;
    leading.push_back(entry);
  }
  return leading.size() > 1 ? leading : std::vector<Entry>{};
}

// For pieces whose times only give their order.
void count_off(Stretch& stretch, double frame_time) {
  std::vector<double> times;
  times.reserve(stretch.pieces.size());
  for (const Stretch::Piece& piece : stretch.pieces) times.push_back(piece.time);
  std::ranges::sort(times);
  const auto counted = [&](double time) {
    return static_cast<double>(std::ranges::lower_bound(times, time) - std::ranges::lower_bound(times, 0)) * frame_time;
  };
  for (Stretch::Piece& piece : stretch.pieces) piece.time = counted(piece.time);
  stretch.until = counted(stretch.until);
}

}  // namespace

StretchCutter::StretchCutter(const AVStream& video, AVRational rate, const ReadOptions& options,
                             std::function<Owned<AVPacket>()> read)
    : video_{video},
      codec_{copy_of(*video.codecpar)},
      frame_time_{1 / (options.frame_rate > 0 ? options.frame_rate : av_q2d(rate))},
      counts_frames_{options.frame_rate > 0},
      read_{std::move(read)},
      threads_{head_threads(options.threads)},
      heads_{threads_} {}

std::optional<StretchCutter::Cut> StretchCutter::next() {
  if (last_decoder_) idle_.push_back(std::move(last_decoder_));
  for (read_ahead(); !parts_.empty() && obstacle().empty(); read_ahead()) {
    if (!settle_second_part()) continue;
    const bool has_frames = parts_.front().head || find_first_head();
    Part part = std::move(parts_.front());
    parts_.pop_front();
    if (!has_frames) continue;
    last_decoder_ = std::move(part.decoder);
    std::shared_ptr<Stretch> stretch = make_stretch(part);
    return Cut{std::move(part.head), *last_decoder_, std::move(stretch), std::move(part.entries)};
  }
  return std::nullopt;
}

std::deque<std::shared_ptr<const AVPacket>> StretchCutter::leftovers() const {
  std::deque<std::shared_ptr<const AVPacket>> packets;
  for (const Part& part : parts_) {
    for (const Entry& entry : part.entries) packets.push_back(entry.packet);
  }
  if (ended_) packets.emplace_back();
  return packets;
}

// A stretch needs all of the part after it, and each thread a key frame.
void StretchCutter::read_ahead() {
  const std::size_t wanted = 2 + std::max<std::size_t>(threads_, 1);
  while (!ended_ && parts_.size() < wanted && (parts_.empty() || parts_.back().obstacle.empty())) add(read_());
}

void StretchCutter::add(std::shared_ptr<const AVPacket> packet) {
  ended_ = !packet;
  if (ended_) return;
  if (parts_.empty()) parts_.emplace_back();
  Entry entry{.packet = packet, .is_video = packet->stream_index == video_.index};
  if (entry.is_video) {
    const double stated = to_seconds(packet->duration, video_.time_base);
    entry.duration = stated > 0 && !counts_frames_ ? stated : frame_time_;
    entry.stamp = to_seconds(packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts, video_.time_base);
    if (std::isnan(entry.stamp)) entry.stamp = next_stamp_;
    next_stamp_ = entry.stamp + entry.duration;
    constexpr double kRounding = 0.95;
    if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && parts_.back().seconds >= kRounding * kShortest) begin_part(packet);
  }
  append(parts_.back(), std::move(entry));
}

void StretchCutter::append(Part& part, Entry entry) const {
  const AVPacket& packet = *entry.packet;
  const bool has_frames = part.seconds > 0;
  part.seconds += entry.duration;
  part.bytes += static_cast<std::size_t>(packet.size);
  if (has_frames && part.seconds > kLongest) {
    part.obstacle = fmt::format("has key frames more than {} s apart", kLongest);
  } else if (part.bytes > kMostStretchBytes) {
    part.obstacle = fmt::format("has more than {} MiB between key frames", kMostStretchBytes >> 20);
  } else if (entry.is_video && packet.pts == AV_NOPTS_VALUE && codec_->video_delay > 0) {
    part.obstacle = "has B-frames and does not state their times";
  } else if (entry.is_video && av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr) {
    part.obstacle = "changes its codec's parameters";
  }
  part.entries.push_back(std::move(entry));
}

void StretchCutter::begin_part(const std::shared_ptr<const AVPacket>& key) {
  Decoder* decoder = parts_.emplace_back(Part{.decoder = idle_decoder()}).decoder.get();
  heads_.push([decoder, key] { return decode_alone(*decoder, *key); });
}

std::unique_ptr<Decoder> StretchCutter::idle_decoder() {
  if (idle_.empty()) return std::make_unique<Decoder>(*codec_, video_.time_base, thread_option(1));
  std::unique_ptr<Decoder> decoder = std::move(idle_.back());
  idle_.pop_back();
  return decoder;
}

// Returns false if that part began with no true key frame, and has joined the first.
bool StretchCutter::settle_second_part() {
  if (parts_.size() < 2) return true;
  Part& second = parts_[1];
  second.head = heads_.pop();
  if (second.head) return true;
  for (Entry& entry : second.entries) append(parts_.front(), std::move(entry));
  idle_.push_back(std::move(second.decoder));
  parts_.erase(parts_.begin() + 1);
  return false;
}

// A file may begin before its first key frame, or with frames that it says are not to be shown.
bool StretchCutter::find_first_head() {
  Part& part = parts_.front();
  part.decoder = idle_decoder();
  part.decoder->flush();
  for (std::size_t i = 0; i <= part.entries.size() && !part.head; ++i) {
    const bool at_end = i == part.entries.size();
    if (!at_end && !part.entries[i].is_video) continue;
    part.decoder->send(at_end ? nullptr : part.entries[i].packet.get(), static_cast<std::int64_t>(i));
    part.head = part.decoder->receive();
  }
  return part.head != nullptr;
}

std::shared_ptr<Stretch> StretchCutter::make_stretch(Part& part) const {
  const double origin = part.entries.at(packet_number(*part.head)).stamp;
  const std::vector<Entry> leading = parts_.empty() ? std::vector<Entry>{} : leading_frames(parts_.front().entries);
  const auto stretch = std::make_shared<Stretch>();
  stretch->codec = codec_;
  stretch->orientation = orientation_of(video_);
  stretch->until = leading.empty() ? INFINITY : leading.front().stamp - origin;
  for (const std::vector<Entry>* entries : {&std::as_const(part.entries), &leading}) {
    for (const Entry& entry : *entries) {
      if (entry.is_video) stretch->pieces.push_back({entry.packet, entry.stamp - origin, entry.duration});
    }
  }
  if (counts_frames_) count_off(*stretch, frame_time_);

  for (auto piece = stretch->pieces.begin(); Entry & entry : part.entries) {
    if (entry.is_video) entry.time = piece++->time;
  }
  for (const Stretch::Piece& piece : stretch->pieces) {
    if (!stretch->shows(piece)) continue;
    ++stretch->frames;
    stretch->length = std::max(stretch->length, piece.time + piece.duration);
  }
  return stretch;
}

}  // namespace rpca::io
