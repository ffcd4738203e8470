#include <png.h>

#include <csetjmp>
#include <new>
#include <stdexcept>

#include "plugins/pictures/decoders.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

struct PngReader {
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  /// An error jumps out of `calls`, so nothing in them may have a destructor.
  template <class Calls>
  void guard(Calls calls) {
    if (setjmp(png_jmpbuf(png)) != 0) throw std::runtime_error(error.get());
    calls();
  }

  static void fail(png_structp png, const char* message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error.reset(g_strdup(message));
    png_longjmp(png, 1);
  }

  TextPtr error;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
};

void take_png_bytes(png_structp png, png_bytep into, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.copy(reinterpret_cast<char*>(into), count) < count) png_error(png, "it is cut off");
  rest.remove_prefix(count);
}

}  // namespace

Still decode_png(std::string_view bytes) {
  PngReader reader;
  if (reader.info == nullptr) throw std::bad_alloc{};
  png_structp png = reader.png;
  reader.guard([&] {
    png_set_read_fn(png, &bytes, take_png_bytes);
    png_read_info(png, reader.info);
  });
  Still still = make_still(GST_VIDEO_FORMAT_RGBA64_BE, png_get_image_width(png, reader.info),
                           png_get_image_height(png, reader.info));
  const MappedFrame frame{still.buffer.get(), still.info, GST_MAP_READWRITE};
  reader.guard([&] {
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    for (int passes = png_set_interlace_handling(png); passes > 0; --passes) {
      for (int y = 0; y < still.info.height; ++y) png_read_row(png, frame.view().row(0, y), nullptr);
    }
  });
  return still;
}

}  // namespace rpca::gst
