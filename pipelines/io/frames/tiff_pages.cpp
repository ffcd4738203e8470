#include <algorithm>
#include <charconv>
#include <string_view>

#include "io/frames/tiff.hpp"
#include "io/frames/tiff_file.hpp"

namespace rpca::io {
namespace {

std::string_view text_after(std::string_view text, std::string_view key) {
  const std::size_t place = text.find(key);
  return place == std::string_view::npos ? "" : text.substr(place + key.size());
}

/// 1 if there is none.
std::size_t count_after(std::string_view text, std::string_view key) {
  const std::string_view digits = text_after(text, key);
  std::uint32_t count = 1;
  std::from_chars(digits.begin(), digits.end(), count);
  return std::max(count, 1U);
}

/// `order` has C, Z and T, the fastest first.
void set_axes(TiffStack& stack, std::string_view order, std::size_t channels, std::size_t slices, std::size_t times) {
  std::size_t step = 1;
  for (const char letter : order) {
    TiffStack::Axis& axis = letter == 'C' ? stack.channels : letter == 'Z' ? stack.slices : stack.times;
    axis = {letter == 'C' ? channels : letter == 'Z' ? slices : times, step};
    step *= axis.length;
  }
}

void add_pictures_in_row(const TiffFile& tiff, std::uintmax_t file_size, std::size_t images, TiffStack& stack) {
  const std::uint64_t bytes = TIFFScanlineSize64(tiff.get()) * tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::uint64_t start = TIFFGetStrileOffset(tiff.get(), 0);
  tiff.check(bytes > 0 && start < file_size);
  // The first that is cut off fails when its turn comes.
  const std::uint64_t count = std::min<std::uint64_t>(images, (file_size - start) / bytes + 1);
  stack.pages.clear();
  for (std::uint64_t i = 0; i < count; ++i) stack.pages.push_back({0, i});
}

void add_directories(const TiffFile& tiff, std::uintmax_t file_size, TiffStack& stack) {
  while (TIFFLastDirectory(tiff.get()) == 0) {
    if (TIFFReadDirectory(tiff.get()) == 0) {
      stack.pages.push_back({file_size});  // a page that is lost, and fails when its turn comes
      break;
    }
    const bool thumbnail = (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!thumbnail) stack.pages.push_back({TIFFCurrentDirOffset(tiff.get())});
  }
}

}  // namespace

TiffStack read_tiff_stack(const std::filesystem::path& path) {
  const TiffFile tiff{path};
  const char* field = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION);
  const std::string description = field != nullptr ? field : "";
  const std::size_t samples = std::max<std::size_t>(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), 1);
  const bool is_imagej = description.starts_with("ImageJ=");
  const std::size_t images = is_imagej ? count_after(description, "\nimages=") : 1;
  const bool is_raw =
      tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsTiled(tiff.get()) == 0;

  TiffStack stack;
  if (images > 1 && is_raw && TIFFLastDirectory(tiff.get()) != 0) {
    add_pictures_in_row(tiff, std::filesystem::file_size(path), images, stack);
  } else {
    add_directories(tiff, std::filesystem::file_size(path), stack);
  }

  if (is_imagej) {
    set_axes(stack, "CZT", count_after(description, "\nchannels="), count_after(description, "\nslices="),
             count_after(description, "\nframes="));
  } else if (const std::string_view order = text_after(description, R"(DimensionOrder="XY)").substr(0, 3);
             std::ranges::is_permutation(order, std::string_view{"CZT"})) {
    // OME counts the colours of RGB as channels.
    const std::size_t channels = std::max<std::size_t>(count_after(description, R"(SizeC=")") / samples, 1);
    const std::size_t slices = count_after(description, R"( SizeZ=")");
    const std::size_t times = count_after(description, R"(SizeT=")");
    // Otherwise the description is of several files, each with a part that it does not tell.
    if (channels * slices * times == stack.pages.size()) set_axes(stack, order, channels, slices, times);
  }
  return stack;
}

}  // namespace rpca::io
