#include <png.h>
#include <zlib.h>

#include <csetjmp>
#include <stdexcept>
#include <string>

#include "images/codecs.hpp"

namespace rpca::cli {
namespace {

// libpng reports an error by a long jump, which may pass no object with a destructor.
class Png {
 public:
  explicit Png(bool reading) : reading_{reading} {
    const auto on_error = [](png_structp failed, const char* message) {
      static_cast<Png*>(png_get_error_ptr(failed))->error_ = message;
      png_longjmp(failed, 1);
    };
    const auto ignore = [](png_structp, const char*) {};
    png = (reading ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, this, on_error, ignore);
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc{};
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() { reading_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }

  template <class Calls>
  void run(Calls calls) {
    if (setjmp(png_jmpbuf(png)) != 0) throw std::runtime_error(error_ == "Read Error" ? "it is cut off" : error_);
    calls();
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  bool reading_;
  std::string error_;
};

}  // namespace

Image read_png(std::FILE* file) {
  Png reader{true};
  png_structp png = reader.png;
  png_infop info = reader.info;
  int passes = 0;
  reader.run([&] {
    png_init_io(png, file);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_alpha(png);
    png_set_swap(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  const int type = CV_MAKETYPE(png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U, png_get_channels(png, info));
  cv::Mat pixels = new_image(png_get_image_width(png, info), png_get_image_height(png, info), type);
  reader.run([&] {
    for (int row = 0; row < passes * pixels.rows; ++row) png_read_row(png, pixels.ptr(row % pixels.rows), nullptr);
  });
  return {pixels};
}

void write_png(std::FILE* file, const cv::Mat& pixels) {
  Png writer{false};
  png_structp png = writer.png;
  writer.run([&] {
    png_init_io(png, file);
    png_set_IHDR(png, writer.info, pixels.cols, pixels.rows, pixels.depth() == CV_8U ? 8 : 16,
                 pixels.channels() == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Camera noise leaves no long matches to search for, and masks are all runs.
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, writer.info);
    png_set_swap(png);
    for (int y = 0; y < pixels.rows; ++y) png_write_row(png, pixels.ptr(y));
    png_write_end(png, nullptr);
  });
}

}  // namespace rpca::cli
