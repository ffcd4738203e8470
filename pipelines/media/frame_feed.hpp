#pragma once

#include <gst/app/gstappsrc.h>

#include <cstdint>
#include <optional>
#include <string>

#include "media/ffv1_encoder.hpp"
#include "media/picture.hpp"
#include "media/pipeline.hpp"

namespace rpca::cli {

/// A pipeline that begins with Pictures. Its calls throw std::runtime_error with GStreamer's first error.
class FrameFeed {
 public:
  enum class Coding : std::uint8_t {
    kRaw,
    kFfv1,  ///< the source gives FFV1, made by Ffv1Encoder
    kMask,  ///< the source gives FFV1, made by encode_mask()
  };

  /// `rest` is what follows the source, in gst-launch syntax. Set it up through pipeline() and then play it.
  FrameFeed(const GstVideoInfo& info, const std::string& rest, Coding coding = Coding::kRaw);

  [[nodiscard]] Pipeline& pipeline() { return pipeline_; }

  /// Converts the picture if need be. Waits while the pipeline is more than a few frames behind.
  void push(const Picture& picture);

  /// Ends the stream and waits until the pipeline has taken all of it.
  void drain();

 private:
  void check(std::chrono::milliseconds patience);

  GstVideoInfo info_;
  Coding coding_;
  std::optional<Ffv1Encoder> encoder_;
  Pipeline pipeline_;
  GstAppSrc* source_;
};

}  // namespace rpca::cli
