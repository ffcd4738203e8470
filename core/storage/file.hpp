#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace rpca {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using FilePtr = std::unique_ptr<std::FILE, CloseFile>;

/// Throws std::system_error for errno: "cannot <verb> <path>: <cause>".
[[noreturn]] void throw_file_error(std::string_view verb, const std::filesystem::path& path);

/// Has `write` fill a file beside `path`, and puts it in the place of `path` once it is safe on disk.
/// A symbolic link is followed. Only owner and group have access, and no more than they had to a file that is replaced.
void write_atomically(const std::filesystem::path& path, const std::function<void(std::FILE*)>& write);

}  // namespace rpca
