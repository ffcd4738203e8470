#include <stdexcept>

#include "fuzz.hpp"
#include "media/structure_check.hpp"
#include "media/y4m.hpp"
#include "plugins/orientation.hpp"

void rpca::fuzz::take(std::string_view input) {
  static_cast<void>(gst::exif_orientation(input));
  const std::string file = as_file(input);
  static_cast<void>(cli::find_flaw(file));
  if (!cli::is_y4m_file(file)) return;
  try {
    for (const auto video = cli::open_y4m({.location = file}); video->next();) continue;
  } catch (const std::runtime_error&) {
    return;
  } catch (const std::invalid_argument&) {
    return;
  }
}
