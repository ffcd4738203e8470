#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

// What a camera saw is for the owner and the group. All of these throw std::runtime_error naming the file.
namespace rpca::cli {

inline constexpr mode_t kPrivateMode = 0640;

/// An open file, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Also makes the folders above it. Those that exist stay as they are.
void make_private_folder(const std::filesystem::path& folder);

/// A new name survives a power cut only if its folder does.
void sync_folder(const std::filesystem::path& folder);

enum class Urgency : std::uint8_t {
  kAwaitDisk,
  kAtOnce,  ///< a power cut may leave the file empty
};

/// Readers see the old file or the new one, whenever the program ends. `fill` gets the descriptor.
void replace_file(const std::filesystem::path& path, const std::function<void(int)>& fill,
                  Urgency urgency = Urgency::kAwaitDisk);
void replace_file(const std::filesystem::path& path, std::string_view bytes, Urgency urgency = Urgency::kAwaitDisk);
/// What replace_file() writes first, and leaves behind if it is killed.
[[nodiscard]] std::filesystem::path draft_of(const std::filesystem::path& path);

/// Throws std::system_error with the cause alone.
void write_all(int descriptor, std::string_view bytes);

}  // namespace rpca::cli
