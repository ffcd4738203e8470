#include "commands/decompose/npy_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "io/read/names.hpp"

namespace rpca::cli {

bool has_npy_name(const std::filesystem::path& path) { return io::lower_case_extension(path) == ".npy"; }

bool is_array_file(const std::filesystem::path& path) {
  // The others are refused, but in words that make sense for an array.
  for (const char* extension : {".npy", ".npz", ".mat"}) {
    if (io::lower_case_extension(path) == extension) return true;
  }
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return false;
  std::array<char, 8> start{};
  std::ifstream{path, std::ios::binary}.read(start.data(), start.size());
  return looks_like_npy(std::as_bytes(std::span{start}));
}

NpyFile::NpyFile(const std::filesystem::path& path) : path_{path} {
  std::error_code error;
  if (!is_regular_file(path, error)) refuse(error ? error.message() : "it is not a regular file");
  const std::size_t size = file_size(path);
  if (size > 0) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    void* bytes = descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    error.assign(errno, std::generic_category());
    if (descriptor >= 0) close(descriptor);
    if (bytes == MAP_FAILED) refuse(error.message());
    mapping_.reset(bytes, [size](void* start) { munmap(start, size); });
  }
  try {
    array_.emplace(std::span{static_cast<const std::byte*>(mapping_.get()), size});
  } catch (const std::invalid_argument& fault) {
    refuse(fault.what());
  }
}

Matrix NpyFile::read(std::optional<std::size_t> sample_axis, double factor) const {
  try {
    return array_->to_matrix(sample_axis, factor);
  } catch (const std::invalid_argument& fault) {
    refuse(fault.what());
  }
}

void NpyFile::refuse(std::string_view why) const {
  throw std::runtime_error(fmt::format("cannot use '{}': {}", path_.string(), why));
}

}  // namespace rpca::cli
