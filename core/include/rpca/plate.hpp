#pragma once

#include <memory>

#include "rpca/api.hpp"
#include "rpca/format.hpp"
#include "rpca/frame.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Makes one picture of the empty scene from any number of frames or photos, in the memory of one window.
class RPCA_API PlateMaker {
 public:
  /// Throws std::invalid_argument naming the setting or the limit that stands in the way.
  PlateMaker(const VideoFormat& format, const Settings& settings);
  PlateMaker(PlateMaker&&) noexcept;
  PlateMaker& operator=(PlateMaker&&) noexcept;
  ~PlateMaker();

  /// Frames come in order. A frame tells most when the one that follows it in the clip comes next, so a caller that
  /// skips through a long clip should add short runs of frames, about `window` runs in all.
  void add(ConstFrameView frame, double time);

  /// The plate, in the input's format. Throws std::invalid_argument if no frame was added.
  [[nodiscard]] Frame finish();

 private:
  class RPCA_PRIVATE Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rpca
