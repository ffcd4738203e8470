#include <stdexcept>

#include "fuzz.hpp"
#include "io/read/reader.hpp"
#include "rpca/exif.hpp"

void rpca::fuzz::take(std::string_view input) {
  static_cast<void>(exif_orientation(input));
  try {
    for (const auto video = io::open_reader({.location = as_file(input), .sound = true}); video->next();) continue;
  } catch (const std::runtime_error&) {
    return;
  }
}
