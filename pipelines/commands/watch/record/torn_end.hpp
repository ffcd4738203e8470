#pragma once

#include <filesystem>

namespace rpca::cli {

/// Cuts an MP4 of fragments back to its last whole one, and leaves any other file alone. Players built on FFmpeg refuse
/// all of a file that a power cut or a full disk has ended within a fragment's header.
void drop_torn_end(const std::filesystem::path& clip);

}  // namespace rpca::cli
