#include "media/video_input.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <utility>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "media/decoder.hpp"
#include "media/normaliser.hpp"
#include "media/structure_check.hpp"
#include "plugins/video.hpp"

namespace rpca::cli {
namespace {

// The palette in the header of an AVI file, as GStreamer wants it after a frame's pixels.
gst::BufferPtr read_avi_palette(const std::filesystem::path& file) {
  constexpr std::size_t kPaletteBytes = 256 * 4;
  constexpr std::size_t kChunkAndBitmapHeader = 8 + 40;
  std::string head(1 << 16, '\0');
  std::ifstream{file, std::ios::binary}.read(head.data(), std::ssize(head));
  const std::size_t format = head.find("strf", head.find("vids"));
  if (format > head.size() - kChunkAndBitmapHeader - kPaletteBytes) throw DamagedInput("its palette is missing");
  return gst::BufferPtr{gst_buffer_new_memdup(&head[format + kChunkAndBitmapHeader], kPaletteBytes)};
}

class VideoInput final : public Input {
 public:
  explicit VideoInput(const InputOptions& options) : frame_rate_{options.frame_rate}, normaliser_{frame_rate_} {
    start_gstreamer();
    facts_.name = hide_passwords(options.location.substr(0, options.location.find('?')));  // a query may hold a key
    facts_.repeatable = true;
    uri_ = options.location;
    if (std::error_code ignored; std::filesystem::exists(options.location, ignored)) {
      facts_.name = options.location;
      facts_.files = {options.location};
      // Resolved here, because a URI would drop "link/.." without following the link.
      const g_autofree char* uri = gst_filename_to_uri(std::filesystem::canonical(options.location).c_str(), nullptr);
      uri_ = uri;
    }
    decoder_ = std::make_unique<Decoder>(uri_, Track::kVideo);
  }

  std::optional<Picture> next() override {
    std::optional<Picture> picture = landed_ ? std::exchange(landed_, std::nullopt) : decode();
    while (picture && picture->time < position_ + kSameTime) picture = decode();
    if (!picture) {
      if (!stop_requested()) check_end();
      return std::nullopt;
    }
    if (position_ < 0) {
      // A Matroska file whose clock starts late may state its end for its length.
      const double start = normaliser_.first_stream_time();
      facts_.duration = decoder_->duration();
      if (facts_.duration > start) facts_.duration -= start;
    }
    saw_gap_ |= position_ >= 0 && picture->time > end_ + picture->duration / 2;
    position_ = picture->time;
    end_ = picture->time + picture->duration;
    return picture;
  }

  void skip_to(double time) override {
    time = std::fmin(time, facts_.duration - 0.5);  // a seek past the last frame may find nothing
    if (position_ < 0 || time - position_ < shortest_jump_ || !decoder_->seekable()) return;
    // Where there is no index, the first key frame after a seek lies beyond the place that was asked for.
    for (const double lead : {0.0, 15.0}) {
      normaliser_.after_seek();
      const bool undamaged = decoder_->trouble().empty();
      const bool moved = decoder_->seek(std::fmax(time - lead, 0) + normaliser_.first_stream_time());
      landed_ = moved ? decode() : std::nullopt;
      // Some encoders renew the picture a stripe at a time, so that no frame is whole without those before it.
      if (undamaged && !decoder_->trouble().empty()) break;
      if (!landed_ || landed_->time > time + kSameTime) continue;
      // A jump that lands far behind where it began costs more than it saves.
      shortest_jump_ = std::fmax(shortest_jump_, 2 * (position_ - landed_->time));
      end_ = std::fmax(end_, landed_->time);
      return;
    }
    // Reading on from the start is slow, but right.
    landed_.reset();
    shortest_jump_ = std::numeric_limits<double>::infinity();
    normaliser_ = Normaliser{frame_rate_};
    decoder_ = std::make_unique<Decoder>(uri_, Track::kVideo);
  }

  [[nodiscard]] std::string damage() const override {
    // Only a gap in the times suggests that a hole in the file lies among these frames.
    if (const Flaw found = saw_gap_ ? flaw() : Flaw{}; found.is_hole) return found.text;
    return decoder_->trouble();
  }

  [[nodiscard]] SoundSource sound(double start, double end) const override {
    if (!decoder_->has_sound()) return {};
    const double origin = normaliser_.first_running_time();
    return [uri = uri_, origin, start, end] { return std::make_unique<Soundtrack>(uri, origin + start, origin + end); };
  }

  [[nodiscard]] const InputFacts& facts() const override { return facts_; }

 private:
  static constexpr double kSameTime = 1e-7;

  std::optional<Picture> decode() {
    gst::SamplePtr sample = decoder_->next();
    if (!sample) return std::nullopt;
    add_missing_palette(sample);
    try {
      return normaliser_(sample.get(), decoder_->orientation());
    } catch (const std::runtime_error& error) {
      throw DamagedInput(error.what());
    }
  }

  // avidemux forgets the palette of a file whose rows run top-down.
  void add_missing_palette(gst::SamplePtr& sample) {
    GstCaps* caps = gst_sample_get_caps(sample.get());
    GstBuffer* pixels = gst_sample_get_buffer(sample.get());
    if (g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, 0), "format"), "RGB8P") != 0) return;
    if (facts_.files.empty() || gst_buffer_get_size(pixels) >= gst::parse_caps(caps).size) return;
    if (!palette_) palette_ = read_avi_palette(facts_.files[0]);
    const gst::BufferPtr whole{gst_buffer_append(gst_buffer_ref(pixels), gst_buffer_ref(palette_.get()))};
    sample.reset(gst_sample_new(whole.get(), caps, gst_sample_get_segment(sample.get()), nullptr));
  }

  [[nodiscard]] Flaw flaw() const {
    return facts_.files.empty() ? decoder_->download_flaw() : find_flaw(facts_.files[0]);
  }

  void check_end() const {
    std::string problem = flaw().text;
    if (!problem.empty() && position_ < 0 && decoder_->seekable()) problem += ", and its index or first frame is lost";
    if (problem.empty()) problem = decoder_->trouble();
    if (!problem.empty()) throw DamagedInput(problem);
  }

  InputFacts facts_;
  std::string uri_;
  double frame_rate_;
  Normaliser normaliser_;
  std::unique_ptr<Decoder> decoder_;
  gst::BufferPtr palette_;
  std::optional<Picture> landed_;  // the first frame after a seek
  double position_ = -1;           // the time of the last frame that was returned
  double end_ = 0;                 // and when it ends
  double shortest_jump_ = 1;
  bool saw_gap_ = false;
};

}  // namespace

std::unique_ptr<Input> open_video(const InputOptions& options) { return std::make_unique<VideoInput>(options); }

}  // namespace rpca::cli
