#include <array>
#include <csetjmp>
#include <cstdio>
#include <stdexcept>

// jpeglib.h needs FILE first.
#include <jpeglib.h>
// jerror.h needs jpeglib.h first.
#include <jerror.h>

#include "images/codecs.hpp"
#include "plugins/orientation.hpp"

namespace rpca::cli {
namespace {

constexpr int kQuality = 92;

// libjpeg reports an error by a long jump, which may pass no object with a destructor.
template <class Codec>
class Jpeg {
 public:
  Jpeg() {
    codec.err = jpeg_std_error(&errors_);
    codec.client_data = this;
    errors_.error_exit = [](j_common_ptr failed) {
      auto* self = static_cast<Jpeg*>(failed->client_data);
      failed->err->format_message(failed, self->error_.data());
      std::longjmp(self->jump_, 1);
    };
    // For libjpeg missing data is worth only a warning, and it fills the rest with grey.
    errors_.emit_message = [](j_common_ptr warned, int) {
      const int code = warned->err->msg_code;
      if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER) warned->err->error_exit(warned);
    };
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&codec)); }

  template <class Calls>
  void run(Calls calls) {
    if (setjmp(jump_) != 0) throw std::runtime_error(error_.data());
    calls();
  }

  Codec codec{};

 private:
  jpeg_error_mgr errors_{};
  std::jmp_buf jump_{};
  std::array<char, JMSG_LENGTH_MAX> error_{};
};

}  // namespace

Image read_jpeg(std::FILE* file) {
  Jpeg<jpeg_decompress_struct> reader;
  auto& jpeg = reader.codec;
  reader.run([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_stdio_src(&jpeg, file);
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
  });
  const bool grey = jpeg.num_components == 1;
  jpeg.out_color_space = grey ? JCS_GRAYSCALE : JCS_RGB;
  Image image{new_image(jpeg.image_width, jpeg.image_height, grey ? CV_8UC1 : CV_8UC3)};
  for (const auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    if (image.orientation != GST_VIDEO_ORIENTATION_IDENTITY) break;
    image.orientation = gst::exif_orientation({reinterpret_cast<const char*>(marker->data), marker->data_length});
  }
  reader.run([&] {
    jpeg_start_decompress(&jpeg);
    for (int y = 0; y < image.pixels.rows; ++y) {
      JSAMPROW row = image.pixels.ptr(y);
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
  });
  return image;
}

void write_jpeg(std::FILE* file, const cv::Mat& pixels) {
  cv::Mat bytes;
  pixels.convertTo(bytes, CV_8U, pixels.depth() == CV_8U ? 1 : 1 / 257.0);
  Jpeg<jpeg_compress_struct> writer;
  auto& jpeg = writer.codec;
  writer.run([&] {
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = bytes.cols;
    jpeg.image_height = bytes.rows;
    jpeg.input_components = bytes.channels();
    jpeg.in_color_space = bytes.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, kQuality, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < bytes.rows; ++y) {
      JSAMPROW row = bytes.ptr(y);
      jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
  });
}

}  // namespace rpca::cli
