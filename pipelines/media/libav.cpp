#include "media/libav.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "cli/console.hpp"

namespace rpca::cli {

void* libav_symbol(const char* name) {
  static void* const library = dlopen("libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR), RTLD_LAZY);
  if (library != nullptr) return dlsym(library, name);
  say("FFmpeg's libavcodec is not installed");
  std::_Exit(1);
}

}  // namespace rpca::cli
