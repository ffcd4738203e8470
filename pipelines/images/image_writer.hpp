#pragma once

#include <memory>
#include <string>

#include "media/writer.hpp"

namespace rpca::cli {

/// Whether the extension is that of a picture format that can be written.
[[nodiscard]] bool is_writable_image(const std::string& name);

/// One picture, or a sequence if the name has a number field. Commands go through open_writer().
[[nodiscard]] std::unique_ptr<Writer> open_image_writer(const std::string& name, FileClaims& claims);

/// One picture, whatever the name contains.
[[nodiscard]] std::unique_ptr<Writer> open_still_writer(const std::string& name, FileClaims& claims);

}  // namespace rpca::cli
