#include "media/video_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "cli/console.hpp"
#include "images/names.hpp"
#include "media/frame_feed.hpp"

namespace rpca::cli {
namespace {

// 8-bit 4:2:0 is what every player takes. No encoder takes less than one block.
GstVideoInfo playable(const GstVideoInfo& info) {
  constexpr int kBlock = 16;
  const int scale = (kBlock - 1) / std::min(info.width, info.height) + 1;
  return reformat(info, GST_VIDEO_FORMAT_I420, info.width * scale, info.height * scale);
}

GstVideoInfo for_h264(const GstVideoInfo& info) {
  GstVideoInfo result = playable(info);
  result = reformat(result, GST_VIDEO_FORMAT_I420, GST_ROUND_UP_2(result.width), GST_ROUND_UP_2(result.height));
  // Each field needs whole rows of chroma.
  if (result.height % 4 != 0) result.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  return result;
}

GstVideoInfo lossless(const GstVideoInfo& info) {
  return reformat(info, GST_VIDEO_INFO_IS_RGB(&info) ? GST_VIDEO_FORMAT_BGRx : planar_format(info));
}

struct Container {
  std::string_view extension;
  GstVideoInfo (*format)(const GstVideoInfo&);
  std::string_view video;
  std::string_view sound;
  std::string_view muxer;
  FrameFeed::Coding coding = FrameFeed::Coding::kRaw;
};

// With B-frames and uneven times, mp4mux states a length that leaves the last frames out.
constexpr std::string_view kH264 = "x264enc speed-preset=veryfast pass=qual quantizer=20 vbv-buf-capacity=0 bframes=0";
constexpr std::string_view kAac = "avenc_aac aac-coder=fast";

constexpr std::array kContainers{
    Container{".mp4", for_h264, kH264, kAac, "mp4mux"},
    Container{".mov", for_h264, kH264, kAac, "qtmux"},
    Container{".mkv", lossless, "avenc_ffv1 threads=0", "flacenc", "matroskamux"},
    Container{".webm", playable,
              "vp9enc deadline=1 cpu-used=6 row-mt=true threads=4 lag-in-frames=0 "
              "min-quantizer=20 max-quantizer=28",
              "opusenc", "webmmux"},
};

constexpr Container kMaskMatroska{".mkv", mask_info, "identity", "", "matroskamux", FrameFeed::Coding::kMask};

class VideoWriter final : public Writer {
 public:
  VideoWriter(const Container& container, const std::string& name, FileClaims& claims, SoundSource sound)
      : container_{container}, file_{name, claims}, open_sound_{std::move(sound)} {}

  void write(const Picture& picture) override {
    naming_errors([&] {
      if (!feed_) start(picture.info());
      push_sound_until(picture.time + picture.duration + kSoundLead);
      feed_->push(picture);
    });
  }

  void finish(Ending ending) override {
    if (!feed_) return;
    if (sound_sample_) gst_app_src_end_of_stream(sound_source_);
    naming_errors([&] { feed_->drain(); });
    feed_.reset();
    file_.commit(ending);
  }

 private:
  // The muxer takes no frame until it has the sound up to that time, and a sound encoder holds a little back.
  static constexpr double kSoundLead = 1;

  template <class Action>
  void naming_errors(Action action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      feed_.reset();  // a pipeline that has failed would never drain
      throw std::runtime_error(fmt::format("cannot write '{}': {}", file_.name().string(), error.what()));
    }
  }

  void start(const GstVideoInfo& first) {
    const GstVideoInfo info = container_.format(first);
    std::string description;
    if (GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_Y444_16LE) {
      description = "videoconvert dither=none matrix-mode=none ! video/x-raw,format=Y444_12LE ! ";
      warn(fmt::format("'{}' holds 12 bits of colour; PNG, TIFF and Y4M hold all 16", file_.name().string()));
    }
    if (open_sound_) {
      soundtrack_ = open_sound_();
      sound_sample_ = soundtrack_->next();
      if (!sound_sample_) warn(fmt::format("'{}' has no sound: none could be decoded", file_.name().string()));
    }
    description += fmt::format("{} ! {} name=muxer ! fdsink fd={} sync=false", container_.video, container_.muxer,
                               file_.descriptor());
    if (sound_sample_) {
      description += fmt::format(
          " appsrc name=sound format=time max-bytes=0 ! audioconvert ! audiorate ! audioresample ! {} ! queue ! muxer.",
          container_.sound);
    }
    feed_.emplace(info, description, container_.coding);
    if (sound_sample_) sound_source_ = GST_APP_SRC(feed_->pipeline().element("sound"));
    if (container_.extension == ".mkv" && info.fps_n > std::int64_t{1000} * info.fps_d) {
      g_object_set(feed_->pipeline().element("muxer"), "timecodescale", gint64{GST_USECOND}, nullptr);
    }
    feed_->pipeline().play();
  }

  void push_sound_until(double time) {
    while (sound_sample_ && sound_time_ < time) {
      sound_time_ = to_seconds(GST_BUFFER_PTS(gst_sample_get_buffer(sound_sample_.get())));
      gst_app_src_push_sample(sound_source_, sound_sample_.get());
      sound_sample_ = soundtrack_->next();
      if (!sound_sample_) gst_app_src_end_of_stream(sound_source_);
    }
  }

  const Container& container_;
  OutputFile file_;
  SoundSource open_sound_;
  std::unique_ptr<Soundtrack> soundtrack_;
  gst::SamplePtr sound_sample_;  // the next to push
  double sound_time_ = 0;        // of the last that was pushed
  GstAppSrc* sound_source_ = nullptr;
  std::optional<FrameFeed> feed_;
};

}  // namespace

std::unique_ptr<Writer> open_video_writer(const std::string& name, FileClaims& claims, SoundSource sound) {
  const auto* container = std::ranges::find(kContainers, lower_case_extension(name), &Container::extension);
  if (container == kContainers.end()) return nullptr;
  return std::make_unique<VideoWriter>(*container, name, claims, std::move(sound));
}

std::unique_ptr<Writer> open_mask_writer(const std::string& name, FileClaims& claims) {
  if (lower_case_extension(name) != kMaskMatroska.extension) return open_writer(name, claims);
  return std::make_unique<VideoWriter>(kMaskMatroska, name, claims, SoundSource{});
}

}  // namespace rpca::cli
