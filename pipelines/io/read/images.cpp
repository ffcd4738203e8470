#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "io/frames/convert.hpp"
#include "io/frames/orientation.hpp"
#include "io/frames/tiff.hpp"
#include "io/frames/values.hpp"
#include "io/frames/worker.hpp"
#include "io/read/decoder.hpp"
#include "io/read/names.hpp"
#include "io/read/source.hpp"

namespace rpca::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kDecodedAtOnce = 3;

// FFmpeg's own search of a JPEG takes longer than decoding it.
constexpr auto kSignatures = std::to_array<std::pair<char, AVCodecID>>({{'\x89', AV_CODEC_ID_PNG},
                                                                        {'\xff', AV_CODEC_ID_MJPEG},
                                                                        {'B', AV_CODEC_ID_BMP},
                                                                        {'P', AV_CODEC_ID_PPM},
                                                                        {'R', AV_CODEC_ID_WEBP}});

VideoFrame decode_still(std::ifstream& file, std::uintmax_t size, AVCodecID id) {
  const Owned<AVPacket> packet = own(av_packet_alloc());
  check(av_new_packet(packet.get(), static_cast<int>(std::min<std::uintmax_t>(size, INT_MAX))));
  packet->flags = AV_PKT_FLAG_KEY;
  file.read(reinterpret_cast<char*>(packet->data), packet->size);
  const std::string_view bytes{reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(file.gcount())};
  const Owned<AVCodecParameters> codec = own(avcodec_parameters_alloc());
  codec->codec_type = AVMEDIA_TYPE_VIDEO;
  codec->codec_id = id;
  // Unless it is told to be strict, FFmpeg makes up the missing end of a JPEG.
  Decoder decoder{*codec, {1, 1}, id == AV_CODEC_ID_MJPEG && !bytes.ends_with("\xff\xd9") ? "err_detect=explode" : ""};
  decoder.send(packet.get());
  Owned<AVFrame> decoded = decoder.receive();
  if (!decoded || decoder.objected)
    throw std::runtime_error("it is cut off, damaged or of a kind that is not supported");
  const VideoFrame frame = from_decoded(std::move(decoded));
  // Pictures with and without alpha are one sequence.
  return turned(frame.info().is(ColourModel::kRgb) ? convert(frame, frame.info().as("RGB")) : frame,
                exif_orientation(bytes));
}

// The content decides, because a JPEG that is called .png is common.
VideoFrame read_image(const fs::path& path, const TiffPage& page, const std::optional<ValueScale>& scale) {
  std::ifstream file{path, std::ios::binary};
  if (!file) throw AvError{AVERROR(errno)};
  const std::uintmax_t size = fs::file_size(path);
  if (size == 0) throw std::runtime_error("the file is empty");
  const auto first = static_cast<char>(file.peek());
  if (first == 'I' || first == 'M') return read_tiff(path, page, scale);
  const auto* known = std::ranges::find(kSignatures, first, &std::pair<char, AVCodecID>::first);
  if (known != kSignatures.end()) return decode_still(file, size, known->second);
  Arrival arrival = open_video({.url = path}, {.location = {}})->read();
  if (!arrival.frame || !arrival.damage.empty()) throw std::runtime_error("it is cut off or damaged");
  return *arrival.frame;
}

bool has_tiff_name(const fs::path& path) { return lower_case_extension(path).starts_with(".tif"); }

TiffStack stack_of(const fs::path& path) try {
  return has_tiff_name(path) ? read_tiff_stack(path) : TiffStack{};
} catch (const std::runtime_error&) {
  return {};  // reading it will say what is wrong
}

/// The pages that follow one another in time. Where there is no time, a file's only axis stands for it.
std::vector<TiffPage> frames_of(const TiffStack& stack, const ReadOptions& options, bool is_alone) {
  const auto choose = [](const TiffStack::Axis& axis, int chosen, bool may_be_time, std::string_view what) {
    if (std::cmp_greater(chosen, axis.length)) {
      throw std::runtime_error(fmt::format("it has no {} {}, but only {}", what, chosen, axis.length));
    }
    if (chosen == 0 && axis.length > 1 && !may_be_time) {
      throw std::runtime_error(fmt::format("it has {0} {1}s; choose one with --{1} 1 to --{1} {0}", axis.length, what));
    }
    return [axis, chosen](std::size_t page) {
      return chosen == 0 || std::cmp_equal(page / axis.step % axis.length + 1, chosen);
    };
  };
  const bool has_time = stack.times.length > 1;
  const auto in_channel =
      choose(stack.channels, options.channel, is_alone && !has_time && stack.slices.length == 1, "channel");
  const auto in_slice = choose(stack.slices, options.slice, !has_time, "slice");
  std::vector<TiffPage> frames;
  for (std::size_t page = 0; page < stack.pages.size(); ++page) {
    if (in_channel(page) && in_slice(page)) frames.push_back(stack.pages[page]);
  }
  if (frames.empty()) throw std::runtime_error("it is cut off");
  return frames;
}

class Images final : public Source {
 public:
  Images(std::vector<fs::path> files, const ReadOptions& options)
      : rate_{options.frame_rate > 0 ? options.frame_rate : av_q2d(FrameInfo{}.rate)} {
    // Microscopes split a long stack over several files. If the first is no stack, the others are not opened to see.
    const bool stacks = stack_of(files[0]).pages.size() > 1;
    for (const fs::path& file : files) {
      for (const TiffPage& page : frames_of(stacks ? stack_of(file) : TiffStack{}, options, files.size() == 1)) {
        images_.push_back({file, page});
      }
    }
    if (has_tiff_name(files[0])) find_scale();
    if (files.size() > 1 && !stacks) numbers_ = sequence_numbers(files);
    facts = {.name = options.location,
             .repeatable = true,
             .seekable = true,
             .duration = static_cast<double>(images_.size()) / rate_};
    facts.files = std::move(files);
    if (const std::string holes = describe_holes(numbers_); !holes.empty()) {
      options.warn(fmt::format("the numbering of '{}' lacks {}; the other images are used", facts.name, holes));
    }
  }

  Arrival read() override {
    Arrival arrival{.ended = position_ == images_.size()};
    if (!arrival.ended) arrival.place.file = images_[position_].file;
    if (!arrival.ended) arrival.frame = take_next();
    if (unreadable_ == 0) return arrival;
    arrival.damage = images_.size() == 1 ? first_cause_
                                         : fmt::format("{} of {} images could not be read, first '{}': {}", unreadable_,
                                                       images_.size(), first_unreadable_, first_cause_);
    return arrival;
  }

  bool skip_to(double time) override {
    const auto target =
        static_cast<std::size_t>(std::clamp(time * rate_, 0.0, static_cast<double>(images_.size() - 1)));
    const bool moves = position_ < target;
    for (; position_ < target; ++position_) {
      if (ahead_.pending() > 0) ahead_.drop();
    }
    return moves;
  }

 private:
  struct Place {
    std::string file;
    TiffPage page;
  };

  // Floats need one scale for all frames, or each would seem to have another light.
  void find_scale() {
    constexpr std::size_t kSurveyed = 32;
    const std::size_t count = std::min(images_.size(), kSurveyed);
    ScaleFinder finder;
    bool has_floats = false;
    for (std::size_t i = 0; i < count; ++i) try {
        const Place& image = images_[i * (images_.size() - 1) / std::max<std::size_t>(count - 1, 1)];
        const cv::Mat1f values = read_unscaled_values(image.file, image.page);
        if (values.empty()) return;
        finder.add(values);
        has_floats = true;
      } catch (const std::exception&) {
        continue;  // reading it will say what is wrong
      }
    if (has_floats) scale_ = finder.scale();
  }

  std::optional<VideoFrame> take_next() {
    for (std::size_t i = position_ + ahead_.pending(); ahead_.pending() < kDecodedAtOnce && i < images_.size(); ++i) {
      ahead_.push([image = images_[i], scale = scale_] { return read_image(image.file, image.page, scale); });
    }
    const std::size_t index = position_++;
    try {
      VideoFrame frame = ahead_.pop();
      frame.set_rate(to_fraction(rate_));
      frame.duration = 1 / rate_;
      frame.time = static_cast<double>(index) / rate_;
      if (!numbers_.empty()) frame.number = numbers_[index];
      return frame;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      if (unreadable_++ == 0) std::tie(first_unreadable_, first_cause_) = std::pair{images_[index].file, error.what()};
      return std::nullopt;
    }
  }

  double rate_;
  std::optional<ValueScale> scale_;
  std::vector<std::int64_t> numbers_;
  std::vector<Place> images_;
  std::size_t position_ = 0;
  Worker<VideoFrame> ahead_{kDecodedAtOnce};  // from position_ on
  int unreadable_ = 0;
  std::string first_unreadable_;
  std::string first_cause_;
};

}  // namespace

std::unique_ptr<Source> open_images(std::vector<fs::path> files, const ReadOptions& options) {
  return std::make_unique<Images>(std::move(files), options);
}

}  // namespace rpca::io
