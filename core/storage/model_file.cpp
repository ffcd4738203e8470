#include "rpca/model_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

#include "storage/file.hpp"

namespace rpca {
namespace {

static_assert(std::endian::native == std::endian::little, "the file holds numbers as they lie in memory");

using Magic = std::array<char, 8>;
constexpr Magic kMagic{'R', 'P', 'C', 'A', 'M', 'O', 'D', 'L'};
constexpr std::uint32_t kVersion = 1;
constexpr std::uint32_t kMostStoredSamples = 4096;

/// What follows the magic and the version in version 1.
struct Header {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t full_range = 0;
  std::uint32_t samples = 0;
  std::array<char, 16> pixel_format{};
};
static_assert(sizeof(Header) == 32);

/// A file with the running CRC-32 of all that has been read from it or written to it.
class CheckedFile {
 public:
  CheckedFile(std::FILE* file, std::filesystem::path path) : file_{file}, path_{std::move(path)} {}

  void write(const void* bytes, std::size_t size) {
    if (std::fwrite(bytes, 1, size, file_) != size) throw_file_error("write", path_);
    add(bytes, size);
  }

  void write_checksum() {
    const std::uint32_t checksum = crc_;
    write(&checksum, sizeof checksum);
  }

  /// False at the end of the file.
  bool try_read(void* bytes, std::size_t size) {
    if (std::fread(bytes, 1, size, file_) != size) {
      if (std::ferror(file_) != 0) throw_file_error("read", path_);
      return false;
    }
    add(bytes, size);
    return true;
  }

  void read(void* bytes, std::size_t size) {
    if (!try_read(bytes, size)) refuse("is damaged: it is cut off");
  }

  void read_checksum() {
    const std::uint32_t expected = crc_;
    std::uint32_t stored = 0;
    read(&stored, sizeof stored);
    if (stored != expected) refuse("is damaged: its checksum is wrong");
  }

  bool read_magic() {
    Magic magic{};
    return try_read(magic.data(), magic.size()) && magic == kMagic;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw std::runtime_error(fmt::format("model file {} {}", path_.string(), why));
  }

 private:
  void add(const void* bytes, std::size_t size) { crc_ = crc32_z(crc_, static_cast<const Bytef*>(bytes), size); }

  std::FILE* file_;
  std::filesystem::path path_;
  std::uint32_t crc_ = 0;
};

template <class View, class Visit>
void for_each_row(const VideoFormat& format, View view, Visit visit) {
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    const int rows = format.plane_rows(plane);
    const int bytes = format.plane_row_bytes(plane);
    for (int y = 0; y < rows; ++y) visit(view.row(plane, y), bytes);
  }
}

Header make_header(const VideoFormat& format, std::size_t samples) {
  Header header{.width = static_cast<std::uint32_t>(format.width),
                .height = static_cast<std::uint32_t>(format.height),
                .full_range = format.full_range || format.pixel->model != ColourModel::kYuv ? 1U : 0U,
                .samples = static_cast<std::uint32_t>(samples)};
  format.pixel->name.copy(header.pixel_format.data(), header.pixel_format.size());
  return header;
}

std::string describe(const Header& header) {
  std::string name{header.pixel_format.begin(), std::ranges::find(header.pixel_format, '\0')};
  const auto unprintable = [](char letter) { return letter < ' ' || letter > '~'; };
  std::ranges::replace_if(name, unprintable, '?');
  return fmt::format("{}x{} {} ({} range)", header.width, header.height, name,
                     header.full_range != 0 ? "full" : "limited");
}

/// Opening a pipe or a device could wait for ever.
FilePtr open_regular(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw std::runtime_error(fmt::format("model file {} is not an ordinary file", path.string()));
  }
  FilePtr file{std::fopen(path.c_str(), "re")};
  if (!file) throw_file_error("read", path);
  return file;
}

void protect_other_files(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return;
  const FilePtr file = open_regular(path);
  if (std::filesystem::file_size(path) > 0 && !CheckedFile{file.get(), path}.read_magic()) {
    throw std::runtime_error(fmt::format("{} is not a model file, and is not replaced by one", path.string()));
  }
}

/// Returns the number of samples.
std::uint32_t read_header(CheckedFile& in, const VideoFormat& format) {
  if (!in.read_magic()) in.refuse("is not a saved model");
  std::uint32_t version = 0;
  in.read(&version, sizeof version);
  if (version != kVersion) in.refuse(fmt::format("has version {}, and this release reads up to {}", version, kVersion));
  Header header;
  in.read(&header, sizeof header);
  in.read_checksum();
  if (const Header wanted = make_header(format, header.samples); std::memcmp(&header, &wanted, sizeof header) != 0) {
    in.refuse(fmt::format("is for {}, and the video is {}", describe(header), describe(wanted)));
  }
  if (header.samples < 1 || header.samples > kMostStoredSamples) {
    in.refuse(fmt::format("has {} samples, outside 1..{}", header.samples, kMostStoredSamples));
  }
  return header.samples;
}

}  // namespace

void save_model(const Snapshot& snapshot, const std::filesystem::path& path) {
  if (snapshot.samples.empty() || snapshot.samples.size() > kMostStoredSamples) {
    throw std::invalid_argument(
        fmt::format("a model has 1..{} samples, not {}", kMostStoredSamples, snapshot.samples.size()));
  }
  protect_other_files(path);
  write_atomically(path, [&](std::FILE* file) {
    CheckedFile out{file, path};
    const Header header = make_header(snapshot.format, snapshot.samples.size());
    out.write(kMagic.data(), kMagic.size());
    out.write(&kVersion, sizeof kVersion);
    out.write(&header, sizeof header);
    out.write_checksum();
    for (const Snapshot::Sample& sample : snapshot.samples) {
      out.write(&sample.age, sizeof sample.age);
      for_each_row(snapshot.format, sample.picture.view(), [&](const void* row, int size) { out.write(row, size); });
    }
    out.write_checksum();
  });
}

Snapshot load_model(const std::filesystem::path& path, const VideoFormat& format) {
  validate(format);
  const FilePtr file = open_regular(path);
  CheckedFile in{file.get(), path};
  const std::uint32_t samples = read_header(in, format);
  const std::uintmax_t size = std::filesystem::file_size(path);
  const std::uintmax_t expected =
      std::ftell(file.get()) + (samples * (sizeof(double) + format.frame_bytes())) + sizeof(std::uint32_t);
  if (size != expected) in.refuse(fmt::format("is damaged: it has {} bytes and should have {}", size, expected));

  Snapshot snapshot{.format = format, .samples = std::vector<Snapshot::Sample>(samples)};
  for (Snapshot::Sample& sample : snapshot.samples) {
    in.read(&sample.age, sizeof sample.age);
    if (!std::isfinite(sample.age)) in.refuse("is damaged: a sample has no valid age");
    sample.picture = Frame{format};
    for_each_row(format, sample.picture.view(), [&](void* row, int bytes) { in.read(row, bytes); });
  }
  in.read_checksum();
  return snapshot;
}

}  // namespace rpca
