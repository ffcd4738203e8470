#pragma once

#include <string>
#include <string_view>

namespace rpca::cli {

/// A camera's name as part of a file name, a topic or an id in Home Assistant: only ASCII letters, digits, '_' and '-'.
/// A space becomes '_'. A name that loses more than that gets a hash, so that it stays apart from others.
[[nodiscard]] std::string camera_id(std::string_view name);

/// Eight hexadecimal digits, the same in every release.
[[nodiscard]] std::string short_hash(std::string_view text);

}  // namespace rpca::cli
