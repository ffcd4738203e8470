#include "rpca/zones.hpp"

#include <stdexcept>

#include "fuzz.hpp"
#include "rpca/site.hpp"

void rpca::fuzz::take(std::string_view input) try {
  const int side = 1 + static_cast<int>(input.size() % 37);
  const VideoFormat format{&pixel_format("I420"), side, 38 - side};
  // No text is all three, so its length picks one.
  if (input.size() % 3 == 0) static_cast<void>(draw_zones(parse_zones(input), {}, format));
  Settings settings;
  if (input.size() % 3 != 0) (input.size() % 3 == 1 ? settings.regions : settings.lines) = input;
  static_cast<void>(Site{settings, format}.regions_of({{1, 1, 2, 2}}));
} catch (const std::invalid_argument&) {
  return;
}
