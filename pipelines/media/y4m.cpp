#include "media/y4m.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <sstream>
#include <system_error>

#include "cli/signals.hpp"
#include "media/convert.hpp"

namespace rpca::cli {
namespace {

constexpr std::string_view kSignature = "YUV4MPEG2";

struct Layout {
  std::string_view tag;
  GstVideoFormat format;
  GstVideoChromaSite site = GST_VIDEO_CHROMA_SITE_UNKNOWN;
};

constexpr std::array kLayouts{
    Layout{"420jpeg", GST_VIDEO_FORMAT_I420, GST_VIDEO_CHROMA_SITE_JPEG},
    Layout{"420mpeg2", GST_VIDEO_FORMAT_I420, GST_VIDEO_CHROMA_SITE_MPEG2},
    Layout{"420paldv", GST_VIDEO_FORMAT_I420, GST_VIDEO_CHROMA_SITE_DV},
    Layout{"420", GST_VIDEO_FORMAT_I420},
    Layout{"422", GST_VIDEO_FORMAT_Y42B},
    Layout{"444", GST_VIDEO_FORMAT_Y444},
    Layout{"420p10", GST_VIDEO_FORMAT_I420_10LE},
    Layout{"422p10", GST_VIDEO_FORMAT_I422_10LE},
    Layout{"444p10", GST_VIDEO_FORMAT_Y444_10LE},
    Layout{"444p16", GST_VIDEO_FORMAT_Y444_16LE},
    Layout{"mono", GST_VIDEO_FORMAT_GRAY8},
    Layout{"mono16", GST_VIDEO_FORMAT_GRAY16_LE},
};

// 0 for anything else than a number.
int to_int(std::string_view text) {
  int value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

GstVideoInfo parse_header(const std::string& line, double frame_rate) {
  std::istringstream words{line};
  std::array<std::string, 256> fields;
  bool full_range = false;
  for (std::string word; words >> word;) {
    fields[static_cast<unsigned char>(word[0])] = word.substr(1);
    if (word == "XCOLORRANGE=FULL") full_range = true;
  }
  const auto* layout = fields['C'].empty() ? kLayouts.begin() : std::ranges::find(kLayouts, fields['C'], &Layout::tag);
  if (layout == kLayouts.end()) {
    throw DamagedInput(
        fmt::format("its pixel format {} is not supported; ask ffmpeg for -pix_fmt yuv444p16", fields['C']));
  }
  GstVideoInfo info = video_info({&pixel_format(gst_video_format_to_string(layout->format)), to_int(fields['W']),
                                  to_int(fields['H']), full_range});
  info.chroma_site = layout->site;
  gst_util_double_to_fraction(frame_rate, &info.fps_n, &info.fps_d);
  const auto read_ratio = [](std::string_view text, int& numerator, int& denominator) {
    const int n = to_int(text);
    const int d = to_int(text.substr(text.find(':') + 1));
    if (n <= 0 || d <= 0) return;
    numerator = n;
    denominator = d;
  };
  read_ratio(fields['F'], info.fps_n, info.fps_d);
  read_ratio(fields['A'], info.par_n, info.par_d);
  if (fields['I'] == "t" || fields['I'] == "b") {
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    GST_VIDEO_INFO_FIELD_ORDER(&info) =
        fields['I'] == "t" ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  }
  return info;
}

// Calls `transfer(bytes, count)` for the frame's bytes in the file's order, a whole plane at once if it has no padding.
template <class Byte, class Transfer>
void for_each_run(const VideoFormat& format, BasicFrameView<Byte> view, Transfer transfer) {
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    const int row_bytes = format.plane_row_bytes(plane);
    const int rows = format.plane_rows(plane);
    const int run = view.strides[plane] == row_bytes ? rows : 1;
    for (int y = 0; y < rows; y += run) transfer(view.row(plane, y), static_cast<std::size_t>(run) * row_bytes);
  }
}

class Y4mInput final : public Input {
 public:
  explicit Y4mInput(const InputOptions& options) : frame_rate_{options.frame_rate} {
    const bool standard = options.location == "-";
    facts_.name = standard ? "standard input" : options.location;
    facts_.files = {options.location};
    facts_.repeatable = !standard && std::filesystem::is_regular_file(options.location);
    // O_NONBLOCK, because opening a pipe would otherwise wait for its writer, deaf to Ctrl-C.
    descriptor_ = standard ? dup(STDIN_FILENO) : open(options.location.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot read '" + facts_.name + "'");
  }
  Y4mInput(const Y4mInput&) = delete;
  Y4mInput& operator=(const Y4mInput&) = delete;
  ~Y4mInput() override { close(descriptor_); }

  std::optional<Picture> next() override {
    if (frames_ == 0) read_header();
    const std::string marker = read_line();
    if (marker.empty() || stop_requested()) return std::nullopt;
    Picture picture{info_};
    bool whole = marker.starts_with("FRAME");
    for_each_run(picture.format(), picture.pixels(),
                 [&](auto* bytes, auto count) { whole = whole && read(bytes, count); });
    if (stop_requested()) return std::nullopt;
    if (!whole) throw DamagedInput("it is cut off in the middle of a frame");
    picture.duration = static_cast<double>(info_.fps_d) / info_.fps_n;
    picture.time = static_cast<double>(frames_++) * picture.duration;
    if (frames_ == 1 && facts_.repeatable) {
      const std::size_t frames = file_size(facts_.files[0]) / (picture.format().frame_bytes() + marker.size());
      facts_.duration = static_cast<double>(frames) * picture.duration;
    }
    return picture;
  }

  [[nodiscard]] const InputFacts& facts() const override { return facts_; }

 private:
  void read_header() {
    const std::string line = isatty(descriptor_) == 1 ? "" : read_line();
    if (stop_requested()) return;
    if (!line.starts_with(kSignature)) throw DamagedInput("a pipe must carry Y4M, as from ffmpeg -f yuv4mpegpipe");
    info_ = parse_header(line, frame_rate_);
  }

  // With its newline, unless the stream ends first.
  std::string read_line() {
    constexpr std::size_t kLongestLine = 4096;
    std::string line;
    for (std::uint8_t c = 0; c != '\n' && line.size() < kLongestLine && read(&c, 1);) line += static_cast<char>(c);
    return line;
  }

  bool read(std::uint8_t* bytes, std::size_t count) {
    while (count > 0 && !stop_requested()) {
      pollfd readable{descriptor_, POLLIN, 0};
      if (poll(&readable, 1, 50) <= 0) continue;
      const ssize_t got = ::read(descriptor_, bytes, count);
      if (got == 0) break;
      if (got < 0) throw DamagedInput(std::generic_category().message(errno));
      bytes += got;
      count -= static_cast<std::size_t>(got);
    }
    return count == 0;
  }

  InputFacts facts_;
  double frame_rate_;
  int descriptor_ = -1;
  GstVideoInfo info_{};
  std::int64_t frames_ = 0;
};

class Y4mWriter final : public Writer {
 public:
  Y4mWriter(const std::string& name, FileClaims& claims) : file_{name, claims} {
    if (isatty(file_.descriptor()) == 1)
      throw UsageError("video cannot be written to a terminal; use a pipe or a file");
  }

  void write(const Picture& picture) override {
    if (!info_) write_header(picture.info());
    const Picture frame = convert(picture, *info_);
    file_.write("FRAME\n", 6);
    for_each_run(frame.format(), frame.view(), [&](auto* bytes, auto count) { file_.write(bytes, count); });
  }

  void finish(Ending ending) override { file_.commit(ending); }

 private:
  void write_header(const GstVideoInfo& first) {
    const GstVideoInfo& info = info_.emplace(reformat(first, planar_format(first)));
    const auto* layout = std::ranges::find(kLayouts, GST_VIDEO_INFO_FORMAT(&info), &Layout::format);
    if (layout == kLayouts.begin() && info.chroma_site == GST_VIDEO_CHROMA_SITE_MPEG2) ++layout;
    const bool top_first = GST_VIDEO_INFO_FIELD_ORDER(&info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
    const std::string header = fmt::format("{} W{} H{} F{}:{} I{} A{}:{} C{} XCOLORRANGE={}\n", kSignature, info.width,
                                           info.height, info.fps_n, info.fps_d,
                                           !GST_VIDEO_INFO_IS_INTERLACED(&info) ? 'p'
                                           : top_first                          ? 't'
                                                                                : 'b',
                                           info.par_n, info.par_d, layout->tag,
                                           info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 ? "FULL" : "LIMITED");
    file_.write(header.data(), header.size());
  }

  OutputFile file_;
  std::optional<GstVideoInfo> info_;
};

}  // namespace

bool is_y4m_file(const std::filesystem::path& file) {
  std::string head(kSignature.size(), '\0');
  std::ifstream{file, std::ios::binary}.read(head.data(), std::ssize(head));
  return head == kSignature;
}

std::unique_ptr<Input> open_y4m(const InputOptions& options) { return std::make_unique<Y4mInput>(options); }

std::unique_ptr<Writer> open_y4m_writer(const std::string& name, FileClaims& claims) {
  return std::make_unique<Y4mWriter>(name, claims);
}

}  // namespace rpca::cli
