#pragma once

#include <tiffio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>

namespace rpca::io {

/// An open TIFF, for reading by its path or for writing to a descriptor, that keeps libtiff's errors to itself.
class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path) : tiff_{TIFFOpenExt(path.c_str(), "rm", options().get())} {
    check(tiff_ != nullptr);
  }
  TiffFile(int descriptor, bool big) : tiff_{TIFFFdOpenExt(dup(descriptor), "", big ? "w8" : "w", options().get())} {
    check(tiff_ != nullptr);
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() { TIFFClose(tiff_); }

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
      auto& error = static_cast<TiffFile*>(self)->error_;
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

}  // namespace rpca::io
