#pragma once

#include <memory>

#include "rpca/api.hpp"
#include "rpca/format.hpp"
#include "rpca/frame.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Makes one picture of the empty scene from any number of frames or photos, in the memory of one window, or of
/// up to nine if the camera moves. Frames are aligned to each other, unless `steady` is off.
class RPCA_API PlateMaker {
 public:
  struct Report {
    bool pans = false;      ///< the camera has turned away from its first view, so frames must go on overlapping
    double lost_share = 0;  ///< of the frames, those that could not be aligned and were left out
    bool is_cut = false;    ///< the finished panorama reached its limits
  };

  /// Throws std::invalid_argument naming the setting or the limit that stands in the way.
  PlateMaker(const VideoFormat& format, const Settings& settings);
  PlateMaker(PlateMaker&&) noexcept;
  PlateMaker& operator=(PlateMaker&&) noexcept;
  ~PlateMaker();

  /// Frames come in order. A frame tells most when the one that follows it in the clip comes next, so a caller that
  /// skips through a long clip should add short runs of frames, about `window` runs in all.
  void add(ConstFrameView frame, double time);

  /// The plate, in the input's format, of what the first frame shows. Throws std::invalid_argument if no frame was
  /// added.
  [[nodiscard]] Frame finish();
  /// The same, but after a pan it is a flat panorama with a size of its own: at most 8 frames' worth of pixels.
  [[nodiscard]] Frame finish_panorama();

  [[nodiscard]] Report report() const;

 private:
  class RPCA_PRIVATE Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rpca
