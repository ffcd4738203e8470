#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

namespace rpca::cli {

using Offset = std::uint64_t;

/// How a kind of video file is laid out: as a chain of parts that each state their length, or with a mark at its end.
class Container {
 public:
  /// How many bytes a container is shown at a time. Those past the end of the file are zeros.
  static constexpr std::size_t kLookBytes = 4096;
  static constexpr Offset kBroken = 0;
  static constexpr Offset kChainEnds = std::numeric_limits<Offset>::max();

  Container() = default;
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  virtual ~Container() = default;

  /// The distance from the part at `at`, which begins with `look`, to the next one.
  [[nodiscard]] virtual Offset step(Offset /*at*/, std::string_view /*look*/) { return kChainEnds; }

  /// What is wrong with a file of `size` bytes that ends with `tail`. Empty if nothing is.
  [[nodiscard]] virtual std::string_view judge_end(Offset /*size*/, std::string_view /*tail*/) const { return {}; }

  /// The least size that the parts so far have stated for the file.
  [[nodiscard]] Offset promised() const { return promised_; }
  /// Whether another whole file has turned up behind the first, as `cat` makes it. Demuxers ignore it.
  [[nodiscard]] bool joined() const { return joined_; }

 protected:
  [[nodiscard]] Offset meet_second_file() {
    joined_ = true;
    return kChainEnds;
  }
  void promise(Offset size) { promised_ = size; }

 private:
  Offset promised_ = 0;
  bool joined_ = false;
};

/// The container of a file that begins with `look`. One that is not known finds no fault with anything.
[[nodiscard]] std::unique_ptr<Container> recognise_container(std::string_view look);

}  // namespace rpca::cli
