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

struct FileKind {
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

constexpr std::array kFileKinds{
    FileKind{".mp4", for_h264, kH264, kAac, "mp4mux"},
    FileKind{".mov", for_h264, kH264, kAac, "qtmux"},
    FileKind{".mkv", lossless, "identity", "flacenc", "matroskamux", FrameFeed::Coding::kFfv1},
    FileKind{".webm", playable,
             "vp9enc deadline=1 cpu-used=6 row-mt=true threads=4 lag-in-frames=0 "
             "min-quantizer=20 max-quantizer=28",
             "opusenc", "webmmux"},
};

constexpr FileKind kMaskMatroska{".mkv", mask_info, "identity", "", "matroskamux", FrameFeed::Coding::kMask};

class VideoWriter final : public Writer {
 public:
  VideoWriter(const FileKind& kind, const std::string& name, FileClaims& claims, SoundSource sound)
      : kind_{kind}, file_{name, claims}, open_sound_{std::move(sound)} {}

  void write(const Picture& picture) override {
    naming_errors([&] {
      if (!feed_) start(picture.info());
      end_ = picture.time + picture.duration;
      push_sound_until(end_ + kSoundLead);
      feed_->push(picture);
    });
  }

  void finish(Ending ending) override {
    if (!feed_) return;
    if (sound_source_ != nullptr && ending == Ending::kPartial) drop_sound_past_end();
    if (sound_source_ != nullptr && ending == Ending::kComplete && sound_time_ + kSoundLead < end_) {
      warn(
          fmt::format("'{}' has sound only up to {:.1f} s: no more could be read", file_.name().string(), sound_time_));
    }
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
    const GstVideoInfo info = kind_.format(first);
    if (open_sound_) {
      soundtrack_ = open_sound_();
      sound_sample_ = soundtrack_->next();
      if (!sound_sample_) warn(fmt::format("'{}' has no sound: none could be decoded", file_.name().string()));
    }
    std::string description =
        fmt::format("{} ! {} name=muxer ! fdsink fd={} sync=false", kind_.video, kind_.muxer, file_.descriptor());
    if (sound_sample_) {
      description += fmt::format(
          " appsrc name=sound format=time max-bytes=0 ! audioconvert ! audiorate ! audioresample ! {} ! "
          "queue name=coded-sound ! muxer.",
          kind_.sound);
    }
    feed_.emplace(info, description, kind_.coding);
    if (sound_sample_) sound_source_ = GST_APP_SRC(feed_->pipeline().element("sound"));
    if (kind_.extension == ".mkv" && info.fps_n > std::int64_t{1000} * info.fps_d) {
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

  void drop_sound_past_end() {
    const auto drop = [](GstPad*, GstPadProbeInfo* probe, gpointer end) {
      const bool past = to_seconds(GST_BUFFER_PTS(probe->data)) >= *static_cast<const double*>(end);
      return past ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
    };
    const gst::ObjectPtr<GstPad> pad{gst_element_get_static_pad(feed_->pipeline().element("coded-sound"), "src")};
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, drop, &end_, nullptr);
  }

  const FileKind& kind_;
  OutputFile file_;
  SoundSource open_sound_;
  std::unique_ptr<Soundtrack> soundtrack_;
  gst::SamplePtr sound_sample_;  // the next to push
  double sound_time_ = 0;        // of the last that was pushed
  double end_ = 0;               // of the last frame
  GstAppSrc* sound_source_ = nullptr;
  std::optional<FrameFeed> feed_;
};

}  // namespace

std::unique_ptr<Writer> open_video_writer(const std::string& name, FileClaims& claims, SoundSource sound) {
  const auto* kind = std::ranges::find(kFileKinds, lower_case_extension(name), &FileKind::extension);
  if (kind == kFileKinds.end()) return nullptr;
  return std::make_unique<VideoWriter>(*kind, name, claims, std::move(sound));
}

std::unique_ptr<Writer> open_mask_writer(const std::string& name, FileClaims& claims) {
  if (lower_case_extension(name) != kMaskMatroska.extension) return open_writer(name, claims);
  return std::make_unique<VideoWriter>(kMaskMatroska, name, claims, SoundSource{});
}

}  // namespace rpca::cli
