#include <array>
#include <csetjmp>
#include <cstdio>
#include <stdexcept>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "plugins/pictures/decoders.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

struct JpegReader {
  JpegReader() {
    jpeg.client_data = this;
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr failed) {
      std::longjmp(static_cast<JpegReader*>(failed->client_data)->exit, 1);
    };
    // libjpeg would print its warnings, and finish a file that is cut off in grey.
    errors.emit_message = [](j_common_ptr warned, int /*level*/) {
      if (warned->err->msg_code == JWRN_JPEG_EOF) warned->err->error_exit(warned);
    };
  }
  ~JpegReader() { jpeg_destroy_decompress(&jpeg); }

  /// An error jumps out of `calls`, so nothing in them may have a destructor.
  template <class Calls>
  void guard(Calls calls) {
    if (setjmp(exit) == 0) return calls();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors.format_message(reinterpret_cast<j_common_ptr>(&jpeg), message.data());
    throw std::runtime_error(message.data());
  }

  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf exit{};
};

}  // namespace

Still decode_jpeg(std::string_view bytes) {
  JpegReader reader;
  jpeg_decompress_struct* jpeg = &reader.jpeg;
  reader.guard([&] {
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(jpeg, TRUE);
  });
  Still still = make_still(GST_VIDEO_FORMAT_RGB, jpeg->image_width, jpeg->image_height);
  const MappedFrame frame{still.buffer.get(), still.info, GST_MAP_WRITE};
  reader.guard([&] {
    jpeg->out_color_space = JCS_RGB;
    jpeg_start_decompress(jpeg);
    for (int y = 0; y < still.info.height; ++y) {
      JSAMPROW row = frame.view().row(0, y);
      jpeg_read_scanlines(jpeg, &row, 1);
    }
  });
  return still;
}

}  // namespace rpca::gst
