#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/read/address.hpp"
#include "io/read/reader.hpp"

// The kinds of input behind the one reader. They run on its thread, so what they have to tell is data.
// They throw with the cause alone, in words that follow the input's name.
namespace rpca::io {

/// What one step of reading brings.
struct Arrival {
  std::optional<VideoFrame> frame{};
  Place place{};  ///< of the frame
  std::vector<Sound> sound{};
  std::vector<Packet> packets{};
  std::string warning{};
  std::string damage{};    ///< what was wrong with the input so far
  std::string outage{};    ///< why a camera has just been lost, or could not be reached again
  std::string obstacle{};  ///< why more than the key frames is decoded from here on
  double duration = NAN;   ///< a new estimate for InputFacts
  bool ended = false;
};

class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual Arrival read() = 0;
  /// As Reader::skip_to(). Returns whether it moved, which may be to an earlier frame.
  virtual bool skip_to(double /*time*/) { return false; }

  InputFacts facts;  ///< complete once it is open
};

/// One frame for each file, or for each page of TIFF stacks.
[[nodiscard]] std::unique_ptr<Source> open_images(std::vector<std::filesystem::path> files, const ReadOptions& options);
/// A file, a pipe or a download.
[[nodiscard]] std::unique_ptr<Source> open_video(const Address& address, const ReadOptions& options);
/// Videos on one timeline. It goes on past those that are damaged or cannot be read.
[[nodiscard]] std::unique_ptr<Source> open_archive(std::vector<std::filesystem::path> files, const std::string& name,
                                                   const ReadOptions& options);
/// Waits for the first frame. Null if an HTTP server answers with a file.
[[nodiscard]] std::unique_ptr<Source> open_camera(const Address& address, const ReadOptions& options);

}  // namespace rpca::io
