#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plugins/handles.hpp"

namespace rpca::cli {

class Decoder;

/// A stretch of a file's sound, decoded. It has a reader to itself, so it never waits for the frames or they for it,
/// however the file interleaves the two.
class Soundtrack {
 public:
  /// `start` and `end` are running times in seconds. The samples are stamped from 0.
  Soundtrack(const std::string& uri, double start, double end);
  ~Soundtrack();

  /// Null at the end.
  [[nodiscard]] gst::SamplePtr next();

 private:
  std::unique_ptr<Decoder> decoder_;
  double start_;
  double end_;
  GstClockTime due_ = 0;  // where the last sample ended
};

/// Each output that keeps the sound opens it for itself.
using SoundSource = std::function<std::unique_ptr<Soundtrack>()>;

}  // namespace rpca::cli
