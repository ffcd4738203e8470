#include <tiffio.h>

#include <cstdint>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "plugins/pictures/decoders.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

class TiffDecoder {
 public:
  explicit TiffDecoder(const std::string& path) {
    const std::unique_ptr<TIFFOpenOptions, Releaser<TIFFOpenOptionsFree>> options{TIFFOpenOptionsAlloc()};
    // libtiff would print both to standard error.
    const auto keep = [](TIFF* /*tiff*/, void* last, const char* /*module*/, const char* format, va_list values) {
      static_cast<TextPtr*>(last)->reset(g_strdup_vprintf(format, values));
      return 1;
    };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep, &complaint_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep, &complaint_);
    tiff_.reset(TIFFOpenExt(path.c_str(), "r", options.get()));
    require(tiff_ != nullptr);
  }

  Still decode() { return tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) > 8 ? decode_deep() : decode_shallow(); }

 private:
  template <class T>
  [[nodiscard]] T tag(ttag_t name) const {
    T value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), name, &value);
    return value;
  }

  void require(bool success) const {
    if (!success) throw std::runtime_error(complaint_ ? complaint_.get() : "it is damaged");
  }

  [[nodiscard]] Still blank(GstVideoFormat format) const {
    return make_still(format, tag<std::int32_t>(TIFFTAG_IMAGEWIDTH), tag<std::int32_t>(TIFFTAG_IMAGELENGTH));
  }

  // libtiff takes any layout, and has laid the picture on black already.
  Still decode_shallow() {
    Still still = blank(GST_VIDEO_FORMAT_RGBx);
    const MappedFrame frame{still.buffer.get(), still.info, GST_MAP_WRITE};
    require(TIFFReadRGBAImageOriented(tiff_.get(), still.info.width, still.info.height,
                                      reinterpret_cast<std::uint32_t*>(frame.view().planes[0]),
                                      tag<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 1);
    return still;
  }

  Still decode_deep() {
    const int samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const int photometric = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    const bool grey = samples == 1 && photometric == PHOTOMETRIC_MINISBLACK;
    const bool colour = (samples == 3 || samples == 4) && photometric == PHOTOMETRIC_RGB &&
                        tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
    if (tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) != 16 ||
        tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT || TIFFIsTiled(tiff_.get()) != 0 ||
        !(grey || colour)) {
      throw std::runtime_error("a TIFF of more than 8 bits must be 16-bit grey or interleaved RGB, without tiles");
    }
    Still still = blank(GST_VIDEO_FORMAT_RGBA64_LE);
    const MappedFrame frame{still.buffer.get(), still.info, GST_MAP_WRITE};
    cv::Mat stored(1, still.info.width, CV_16UC(samples));
    for (int y = 0; y < still.info.height; ++y) {
      require(TIFFReadScanline(tiff_.get(), stored.data, y) == 1);
      cv::Mat row{stored.size(), CV_16UC4, frame.view().row(0, y)};
      if (samples == 4) {
        stored.copyTo(row);
      } else {
        cv::cvtColor(stored, row, grey ? cv::COLOR_GRAY2RGBA : cv::COLOR_RGB2RGBA);
      }
    }
    return still;
  }

  TextPtr complaint_;
  std::unique_ptr<TIFF, Releaser<TIFFClose>> tiff_;
};

}  // namespace

Still decode_tiff(const std::string& path) { return TiffDecoder{path}.decode(); }

}  // namespace rpca::gst
