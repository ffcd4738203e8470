#include "io/frames/tiff.hpp"

#include <fmt/core.h>
#include <tiffio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "io/frames/convert.hpp"
#include "io/frames/orientation.hpp"

namespace rpca::io {
namespace {

class Tiff {
 public:
  explicit Tiff(const std::filesystem::path& path) : tiff_{TIFFOpenExt(path.c_str(), "rm", options().get())} {
    check(tiff_ != nullptr);
  }
  explicit Tiff(int descriptor) : tiff_{TIFFFdOpenExt(dup(descriptor), "", "w", options().get())} {
    check(tiff_ != nullptr);
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff() { TIFFClose(tiff_); }

  [[nodiscard]] TIFF* get() const { return tiff_; }

  template <class T>
  [[nodiscard]] T field(ttag_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(tiff_, tag, &value);
    return value;
  }

  void check(bool success) const {
    if (!success) throw std::runtime_error(error_[0] != '\0' ? error_.data() : "it is damaged");
  }

 private:
  using Options = std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)>;

  Options options() {
    const auto on_error = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
      auto& error = static_cast<Tiff*>(self)->error_;
      static_cast<void>(std::vsnprintf(error.data(), error.size(), format, arguments));
      return 1;
    };
    const auto ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    Options result{TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree};
    TIFFOpenOptionsSetErrorHandlerExtR(result.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(result.get(), ignore, nullptr);
    return result;
  }

  std::array<char, 256> error_{};
  TIFF* tiff_;
};

// libtiff can make 8-bit RGBA of any layout.
void read_shallow(const Tiff& tiff, cv::Mat pixels) {
  // It multiplies the colours by an alpha that they do not hold yet, so it is told that they do.
  std::uint16_t extras = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
  if (extras > 0 && kinds[0] == EXTRASAMPLE_UNASSALPHA) {
    TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, extras,
                 std::vector<std::uint16_t>(extras, EXTRASAMPLE_ASSOCALPHA).data());
  }
  cv::Mat rgba{pixels.size(), CV_8UC4};
  const int as_stored = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  tiff.check(TIFFReadRGBAImageOriented(tiff.get(), rgba.cols, rgba.rows, rgba.ptr<std::uint32_t>(), as_stored, 1) == 1);
  cv::mixChannels(rgba, pixels, pixels.channels() == 1 ? std::vector{0, 0} : std::vector{0, 0, 1, 1, 2, 2});
}

// Strips are taken as tiles that span the width.
void read_deep(const Tiff& tiff, cv::Mat pixels) {
  const bool grey = pixels.channels() == 1;
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const bool planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const int samples = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  tiff.check(samples >= pixels.channels() && samples <= 4);
  const auto side = [&](ttag_t tag, std::uint32_t most) {
    return static_cast<int>(std::min(tiff.field<std::uint32_t>(tag), most));
  };
  const cv::Size size = tiled ? cv::Size{side(TIFFTAG_TILEWIDTH, kMaxSide + 1), side(TIFFTAG_TILELENGTH, kMaxSide + 1)}
                              : cv::Size{pixels.cols, side(TIFFTAG_ROWSPERSTRIP, pixels.rows)};
  validate(VideoFormat{&pixel_format("GRAY8"), size.width, size.height});
  cv::Mat tile{size, CV_16UC(planar ? 1 : samples)};
  const auto read_tile = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::uint32_t index = 0;
  for (int plane = 0; plane < (planar ? pixels.channels() : 1); ++plane) {
    const std::vector<int> channels = planar || grey ? std::vector{0, plane} : std::vector{0, 0, 1, 1, 2, 2};
    for (int y = 0; y < pixels.rows; y += tile.rows) {
      for (int x = 0; x < pixels.cols; x += tile.cols) {
        tiff.check(read_tile(tiff.get(), index++, tile.data, tile.dataend - tile.data) > 0);
        cv::Mat part = pixels(cv::Rect{x, y, tile.cols, tile.rows} & cv::Rect{{}, pixels.size()});
        cv::mixChannels(tile(cv::Rect{{}, part.size()}), part, channels);
      }
    }
  }
  if (tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE) cv::bitwise_not(pixels, pixels);
}

}  // namespace

std::vector<std::uint64_t> tiff_pages(const std::filesystem::path& path) {
  const Tiff tiff{path};
  std::vector<std::uint64_t> pages{0};
  while (TIFFLastDirectory(tiff.get()) == 0) {
    if (TIFFReadDirectory(tiff.get()) == 0) {
      pages.push_back(std::filesystem::file_size(path));  // a page that is lost, and fails when its turn comes
      break;
    }
    const bool thumbnail = (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!thumbnail) pages.push_back(TIFFCurrentDirOffset(tiff.get()));
  }
  return pages;
}

VideoFrame read_tiff(const std::filesystem::path& path, std::uint64_t page) {
  const Tiff tiff{path};
  if (page != 0) tiff.check(TIFFSetSubDirectory(tiff.get(), page) == 1);
  const int bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  const bool grey = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE;
  const bool deep = bits == 16 && (grey || photometric == PHOTOMETRIC_RGB);
  if (tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT || (bits > 8 && !deep)) {
    throw std::runtime_error(
        fmt::format("its kind of {}-bit sample is not supported; save it as unsigned 16-bit", bits));
  }
  const AVPixelFormat pixel =
      deep ? (grey ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48) : (grey ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24);
  Owned<AVFrame> frame = allocate_frame(pixel, tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                        tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  (deep ? read_deep : read_shallow)(tiff, plane_of(*frame));
  return turned(from_decoded(std::move(frame)), tiff_orientation(tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION)));
}

void write_tiff(int descriptor, const VideoFrame& frame) {
  const Owned<AVFrame> image = to_pixel_format(frame, image_pixel_format(frame.info()));
  const cv::Mat pixels = plane_of(*image);
  const Tiff tiff{descriptor};
  TIFF* out = tiff.get();
  TIFFSetField(out, TIFFTAG_IMAGEWIDTH, pixels.cols);
  TIFFSetField(out, TIFFTAG_IMAGELENGTH, pixels.rows);
  TIFFSetField(out, TIFFTAG_SAMPLESPERPIXEL, pixels.channels());
  TIFFSetField(out, TIFFTAG_BITSPERSAMPLE, pixels.depth() == CV_8U ? 8 : 16);
  TIFFSetField(out, TIFFTAG_PHOTOMETRIC, pixels.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  TIFFSetField(out, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(out, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(out, TIFFTAG_ZIPQUALITY, 1);
  TIFFSetField(out, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  TIFFSetField(out, TIFFTAG_ROWSPERSTRIP, 64);
  for (int y = 0; y < pixels.rows; ++y) {
    const cv::Mat row = pixels.row(y).clone();  // the predictor works in place
    if (TIFFWriteScanline(out, row.data, y, 0) != 1) throw AvError{AVERROR(errno)};
  }
  if (TIFFFlush(out) != 1) throw AvError{AVERROR(errno)};
}

}  // namespace rpca::io
