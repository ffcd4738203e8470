#include "media/writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "cli/command.hpp"
#include "images/image_writer.hpp"
#include "images/names.hpp"
#include "media/video_writer.hpp"
#include "media/y4m.hpp"

namespace rpca::cli {

std::unique_ptr<Writer> open_writer(const std::string& name, FileClaims& claims, SoundSource sound) {
  const std::string extension = lower_case_extension(name);
  if (name == "-" || name == "/dev/null" || extension == ".y4m") return open_y4m_writer(name, claims);
  if (is_writable_image(name)) return open_image_writer(name, claims);
  if (auto writer = open_video_writer(name, claims, std::move(sound))) return writer;
  throw UsageError(fmt::format(
      "cannot tell a format from the name '{}'; end it in .mp4, .mov, .mkv, .webm, .y4m, .png, .tif or .jpg", name));
}

}  // namespace rpca::cli
