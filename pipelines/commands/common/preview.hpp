#pragma once

#include "io/frames/video_frame.hpp"
#include "rpca/session.hpp"

namespace rpca::cli {

/// The picture of --preview and --show.
class Preview {
 public:
  /// `settings` must outlive it.
  explicit Preview(const Settings& settings) : settings_{settings} {}

  /// The four side by side, two over two, with their names, and with tracks, zones, regions and lines on the original.
  /// 8-bit I420, and no larger than about 1920x1080 in area.
  [[nodiscard]] io::VideoFrame compose(const io::VideoFrame& original, const io::VideoFrame& background,
                                       const io::VideoFrame& foreground, const io::VideoFrame& mask,
                                       const Session::Result& result);

 private:
  const Frame& zones_for(const io::FrameInfo& tile);

  const Settings& settings_;
  VideoFormat tile_format_;  // that `zones_` are for
  Frame zones_;
};

}  // namespace rpca::cli
