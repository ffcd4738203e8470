#include <cerrno>

#include "io/frames/alpha.hpp"
#include "io/frames/convert.hpp"
#include "io/frames/tiff.hpp"
#include "io/frames/tiff_file.hpp"
#include "io/frames/values.hpp"

namespace rpca::io {

TiffWriter::TiffWriter(int descriptor, double duration) : descriptor_{descriptor}, duration_{duration} {}
TiffWriter::~TiffWriter() = default;

void TiffWriter::write(const VideoFrame& frame) {
  const cv::Mat pixels = frame.alpha
                             ? plane_of(*join_alpha(frame, image_pixel_format(frame.info()), *frame.alpha)).clone()
                             : values_of(frame);
  if (!file_) {
    // A duration is only an estimate.
    constexpr double kSafeBytes = 3.5e9;
    const auto bytes = static_cast<double>(pixels.total() * pixels.elemSize());
    file_ = std::make_unique<TiffFile>(descriptor_, !(duration_ * bytes <= kSafeBytes * frame.duration));
  }
  TIFF* out = file_->get();
  const bool is_float = pixels.depth() == CV_32F;
  TIFFSetField(out, TIFFTAG_IMAGEWIDTH, pixels.cols);
  TIFFSetField(out, TIFFTAG_IMAGELENGTH, pixels.rows);
  TIFFSetField(out, TIFFTAG_SAMPLESPERPIXEL, pixels.channels());
  TIFFSetField(out, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * pixels.elemSize1()));
  TIFFSetField(out, TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  TIFFSetField(out, TIFFTAG_PHOTOMETRIC, pixels.channels() < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  const std::uint16_t straight_alpha = EXTRASAMPLE_UNASSALPHA;
  if (frame.alpha) TIFFSetField(out, TIFFTAG_EXTRASAMPLES, 1, &straight_alpha);
  const std::string_view icc = frame.info().fitting_icc();
  if (!icc.empty()) TIFFSetField(out, TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(icc.size()), icc.data());
  TIFFSetField(out, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(out, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(out, TIFFTAG_ZIPQUALITY, 1);
  // Few readers know the predictor for floats.
  TIFFSetField(out, TIFFTAG_PREDICTOR, is_float ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL);
  TIFFSetField(out, TIFFTAG_ROWSPERSTRIP, 64);
  const auto check = [this](int result) {
    if (result != 1 && errno != 0) throw AvError{AVERROR(errno)};
    file_->check(result == 1);
  };
  errno = 0;
  for (int y = 0; y < pixels.rows; ++y) {
    const cv::Mat row = pixels.row(y).clone();  // the predictor works in place
    check(TIFFWriteScanline(out, row.data, y, 0));
  }
  check(TIFFWriteDirectory(out));
}

}  // namespace rpca::io
