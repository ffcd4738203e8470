#include "io/frames/tiff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "io/frames/convert.hpp"
#include "io/frames/orientation.hpp"
#include "io/frames/tiff_file.hpp"
#include "io/frames/values.hpp"

namespace rpca::io {
namespace {

// libtiff can make 8-bit RGBA of any layout.
void read_shallow(const TiffFile& tiff, cv::Mat pixels) {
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
void read_deep(const TiffFile& tiff, cv::Mat pixels) {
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
  cv::Mat tile{size, CV_MAKETYPE(pixels.depth(), planar ? 1 : samples)};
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
}

void read_in_row(const TiffFile& tiff, const std::filesystem::path& path, std::uint64_t place, cv::Mat pixels) {
  const auto row_bytes = static_cast<std::streamsize>(pixels.cols * pixels.elemSize());
  tiff.check(TIFFScanlineSize(tiff.get()) == row_bytes);
  std::ifstream file{path, std::ios::binary};
  file.seekg(static_cast<std::streamoff>(TIFFGetStrileOffset(tiff.get(), 0) + place * pixels.rows * row_bytes));
  const auto sample_bytes = static_cast<std::streamsize>(pixels.elemSize1());
  for (int y = 0; y < pixels.rows; ++y) {
    char* row = pixels.ptr<char>(y);
    if (!file.read(row, row_bytes)) throw std::runtime_error("it is cut off");
    if (TIFFIsByteSwapped(tiff.get()) == 0) continue;
    for (char* sample = row; sample < row + row_bytes; sample += sample_bytes)
      std::reverse(sample, sample + sample_bytes);
  }
}

/// One page, ready to be read.
class Page {
 public:
  Page(const std::filesystem::path& path, const TiffPage& page) : path_{path}, in_row_{page.in_row}, tiff_{path} {
    if (page.directory != 0) tiff_.check(TIFFSetSubDirectory(tiff_.get(), page.directory) == 1);
    bits_ = tiff_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    kind_ = tiff_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    photometric_ = tiff_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    // In a stack of ImageJ's, a palette only says how to show grey.
    is_grey_ = photometric_ == PHOTOMETRIC_MINISBLACK || photometric_ == PHOTOMETRIC_MINISWHITE ||
               (in_row_ && photometric_ == PHOTOMETRIC_PALETTE);
  }

  [[nodiscard]] bool is_plain() const {
    return kind_ == SAMPLEFORMAT_UINT && (bits_ <= 8 || (bits_ == 16 && (is_grey_ || photometric_ == PHOTOMETRIC_RGB)));
  }
  [[nodiscard]] Orientation orientation() const {
    return tiff_orientation(tiff_.field<std::uint16_t>(TIFFTAG_ORIENTATION));
  }

  [[nodiscard]] VideoFrame read_plain() const {
    const bool deep = bits_ == 16;
    Owned<AVFrame> frame = allocate(deep ? (is_grey_ ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48)
                                         : (is_grey_ ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24));
    cv::Mat pixels = plane_of(*frame);
    if (deep || in_row_) {
      read_samples(pixels);
      if (photometric_ == PHOTOMETRIC_MINISWHITE) cv::bitwise_not(pixels, pixels);
    } else {
      read_shallow(tiff_, pixels);
    }
    std::uint32_t icc_size = 0;
    const char* icc = nullptr;
    if (TIFFGetField(tiff_.get(), TIFFTAG_ICCPROFILE, &icc_size, &icc) == 1) attach_icc(*frame, {icc, icc_size});
    return from_decoded(std::move(frame));
  }

  [[nodiscard]] cv::Mat1f read_values() const {
    struct Sample {
      int kind;
      int bits;
      int depth;
    };
    constexpr auto kSamples = std::to_array<Sample>({{SAMPLEFORMAT_INT, 8, CV_8S},
                                                     {SAMPLEFORMAT_INT, 16, CV_16S},
                                                     {SAMPLEFORMAT_INT, 32, CV_32S},
                                                     {SAMPLEFORMAT_UINT, 32, CV_32S},
                                                     {SAMPLEFORMAT_IEEEFP, 16, CV_16F},
                                                     {SAMPLEFORMAT_IEEEFP, 32, CV_32F},
                                                     {SAMPLEFORMAT_IEEEFP, 64, CV_64F}});
    const auto* sample =
        std::ranges::find_if(kSamples, [this](const Sample& row) { return row.kind == kind_ && row.bits == bits_; });
    if (sample == kSamples.end() || !is_grey_) {
      throw std::runtime_error(fmt::format("its kind of {}-bit {} is not supported; save it as unsigned 16-bit", bits_,
                                           is_grey_ ? "sample" : "colour"));
    }
    const cv::Mat stored{plane_of(*allocate(AV_PIX_FMT_GRAY8)).size(), sample->depth};
    read_samples(stored);
    cv::Mat1f values;
    stored.convertTo(values, CV_32F);
    // OpenCV has no unsigned type of 32 bits.
    if (kind_ == SAMPLEFORMAT_UINT) cv::add(values, 0x1p32, values, values < 0);
    return values;
  }

 private:
  /// Refuses a size past the limits.
  [[nodiscard]] Owned<AVFrame> allocate(AVPixelFormat pixel) const {
    return allocate_frame(pixel, tiff_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                          tiff_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  }

  void read_samples(const cv::Mat& pixels) const {
    in_row_ ? read_in_row(tiff_, path_, *in_row_, pixels) : read_deep(tiff_, pixels);
  }

  std::filesystem::path path_;
  std::optional<std::uint64_t> in_row_;
  TiffFile tiff_;
  int bits_ = 0;
  int kind_ = 0;
  int photometric_ = 0;
  bool is_grey_ = false;
};

}  // namespace

VideoFrame read_tiff(const std::filesystem::path& path, const TiffPage& page, const std::optional<ValueScale>& scale) {
  const Page source{path, page};
  if (source.is_plain()) return turned(source.read_plain(), source.orientation());
  const cv::Mat1f values = source.read_values();
  const auto own_scale = [&] {
    ScaleFinder finder;
    finder.add(values);
    return finder.scale();
  };
  return turned(from_values(values, scale ? *scale : own_scale()), source.orientation());
}

cv::Mat1f read_unscaled_values(const std::filesystem::path& path, const TiffPage& page) {
  const Page source{path, page};
  return source.is_plain() ? cv::Mat1f{} : source.read_values();
}

}  // namespace rpca::io
