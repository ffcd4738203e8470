#include "rpca/zones.hpp"

#include <stdexcept>

#include "fuzz.hpp"

void rpca::fuzz::take(std::string_view input) try {
  const int side = 1 + static_cast<int>(input.size() % 37);
  static_cast<void>(draw_zones(parse_zones(input), {}, {&pixel_format("I420"), side, 38 - side}));
} catch (const std::invalid_argument&) {
  return;
}
