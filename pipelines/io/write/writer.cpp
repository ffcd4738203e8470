#include "io/write/writer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <opencv2/core.hpp>
#include <tuple>
#include <utility>

#include "io/frames/convert.hpp"
#include "io/frames/tiff.hpp"
#include "io/frames/tone_map.hpp"
#include "io/frames/worker.hpp"
#include "io/write/sound_track.hpp"
#include "io/write/video_track.hpp"

namespace rpca::io {
namespace {

constexpr std::size_t kQueuedFrames = 3;
constexpr std::size_t kQueuedBytes = std::size_t{4} << 20;
// Such a file plays up to the second in which it breaks off. Each format takes the options that it knows.
constexpr const char* kInPieces =
    "movflags=+empty_moov+default_base_moof frag_duration=1000000 cluster_time_limit=1000";
constexpr double kLeastMissingSound = 1;  // seconds

// Limited-range luma has its middle value a little above mid-grey, which is 126 of 8 bits and 502 of 10.
VideoFrame with_zero_at_mid_grey(const VideoFrame& frame) {
  if (frame.format().full_range) return frame;
  const VideoFrame planar = convert(frame, frame.info().planar());
  VideoFrame result{planar.info(), planar.view()};
  const int bits = result.format().pixel->bits;
  plane_of(result.av()) -= bits == 8 ? 2 : 10 << (bits - 10);
  return result;
}

// Masks and differences are numbers, which no colour profile describes.
VideoFrame as_picture(VideoFrame frame, Content content) {
  if (content != Content::kMask && content != Content::kDifference)
    return is_hdr(frame.info()) ? tone_mapped(frame) : frame;
  frame.drop_icc();
  return content == Content::kDifference ? with_zero_at_mid_grey(frame) : frame;
}

}  // namespace

class Writer::Impl {
 public:
  struct End {};

  Impl(int descriptor, WriteOptions options)
      : descriptor_{descriptor},
        options_{std::move(options)},
        kind_{find_file_kind(options_.extension, options_.content)} {}

  // These two run on the caller's thread.
  void submit(const auto& item, std::size_t bytes = 0) {
    const std::size_t room = std::max(kQueuedBytes, kQueuedFrames * bytes);
    settle([&] { return bytes > 0 && queued_bytes_ >= room; });
    queued_bytes_ += bytes;
    worker_.push([this, item, bytes] {
      if (std::exchange(broken_, true)) return bytes;
      const off_t whole = options_.live ? lseek(descriptor_, 0, SEEK_CUR) : -1;
      try {
        put(item);
      } catch (const AvError&) {
        // FFmpeg reads nothing of an MP4 file that ends within the header of a piece.
        if (whole > 0) std::ignore = ftruncate(descriptor_, whole);
        throw;
      }
      broken_ = false;
      return bytes;
    });
  }

  /// Takes the results that are ready, and more for as long as `must_wait`.
  void settle(const std::function<bool()>& must_wait) {
    if (failure_) std::rethrow_exception(failure_);
    try {
      while (worker_.ready() || (worker_.pending() > 0 && must_wait())) queued_bytes_ -= worker_.pop();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  void put(VideoFrame frame) {
    const bool keeps_values = frame.exact && kind_ == nullptr;
    if (is_image_extension(options_.extension) && !keeps_values) frame = as_picture(std::move(frame), options_.content);
    if (kind_ == nullptr) {
      tiff_.write(frame);
      ++frames_written;
      return;
    }
    if (!muxer_) start(frame.info());
    end_ = frame.time + frame.duration;
    video_->write(frame);
    if (sound_) sound_->write_until(waiting_, end_);
    ++frames_written;
  }

  void put(const Sound& sound) {
    if (has_sound()) waiting_.push_back(sound);
  }

  void put(End /*end*/) {
    if (!muxer_) return;
    if (video_) video_->finish();
    if (sound_) sound_->finish(waiting_, end_);
    muxer_->write_trailer();
  }

  [[nodiscard]] std::string caveat() const {
    if (!video_) return {};
    const FrameInfo& info = video_->info();
    if (kind_->extension == ".y4m" && info.matrix != AVCOL_SPC_UNSPECIFIED &&
        info.likely_matrix() != AVCOL_SPC_SMPTE170M) {
      return fmt::format("is Y4M, which cannot state the colour matrix; give ffmpeg -colorspace {} before -i",
                         av_color_space_name(info.matrix));
    }
    if ((kind_->extension == ".mkv" || kind_->extension == ".webm") && av_q2d(info.rate) > 1000) {
      return "has its times in whole milliseconds; .mp4 and .y4m keep this frame rate";
    }
    if (!options_.sound || kind_->sound_encoder == nullptr) return {};
    if (!sound_ || sound_->reached() == 0) return "has no sound: none could be decoded";
    if (sound_->reached() + kLeastMissingSound >= end_) return {};
    return fmt::format("has sound only up to {:.1f} s: no more could be read", sound_->reached());
  }

  std::atomic<std::int64_t> frames_written = 0;
  bool closed = false;

 private:
  [[nodiscard]] bool has_sound() const {
    const AVCodecParameters* sound = options_.sound.get();
    return kind_ != nullptr && kind_->sound_encoder != nullptr && sound != nullptr && sound->sample_rate > 0 &&
           sound->ch_layout.nb_channels > 0 && avcodec_find_decoder(sound->codec_id) != nullptr;
  }

  void start(const FrameInfo& first) {
    video_.emplace(muxer_.emplace(descriptor_, kind_->muxer), *kind_, options_.content, first);
    if (has_sound()) sound_.emplace(*muxer_, *options_.sound, kind_->sound_encoder);
    muxer_->write_header(options_.live ? kInPieces : "");
  }

  const int descriptor_;
  const WriteOptions options_;
  const FileKind* kind_;

  TiffWriter tiff_{descriptor_, options_.duration};
  std::optional<Muxer> muxer_;
  std::optional<VideoTrack> video_;
  std::optional<SoundTrack> sound_;
  std::deque<Sound> waiting_;
  double end_ = 0;       // of the last frame
  bool broken_ = false;  // a job has thrown, so later ones do nothing

  std::size_t queued_bytes_ = 0;
  std::exception_ptr failure_;
  Worker<std::size_t> worker_;  // last, so that it ends before what it uses
};

Writer::Writer(int descriptor, WriteOptions options) : impl_{std::make_unique<Impl>(descriptor, std::move(options))} {}
Writer::~Writer() = default;

void Writer::write(const VideoFrame& frame) { impl_->submit(frame, frame.format().frame_bytes()); }
void Writer::write(const Sound& sound) { impl_->submit(sound); }

void Writer::finish() {
  if (!std::exchange(impl_->closed, true)) impl_->submit(Impl::End{});
  impl_->settle([] { return true; });
}

std::int64_t Writer::frames_written() const { return impl_->frames_written; }
std::string Writer::caveat() const { return impl_->caveat(); }

}  // namespace rpca::io
