#pragma once

#include <memory>

#include "io/read/address.hpp"
#include "io/read/reader.hpp"

namespace rpca::io {

/// The packets of a camera, by whatever protocol. Its calls throw as Demuxer's do.
class CameraLink {
 public:
  CameraLink() = default;
  CameraLink(const CameraLink&) = delete;
  CameraLink& operator=(const CameraLink&) = delete;
  virtual ~CameraLink() = default;

  /// Null at the end. Stream 0 is the video and 1 the sound, and stamps count in `unit` or that stream's own.
  [[nodiscard]] virtual Owned<AVPacket> read() = 0;

  Owned<AVCodecParameters> video;
  AVRational unit{1, 1};
  AVRational rate = FrameInfo{}.rate;
  const AVStream* sound = nullptr;  ///< null unless there is sound, and its packets were asked for
  bool comes_in_bursts = false;     ///< it has no stamps, and when a picture comes says little of when it was taken
};

/// Null if an HTTP server answers with a file. The second choice is UDP for RTSP, and raw frames for a device.
[[nodiscard]] std::unique_ptr<CameraLink> open_camera_link(const Address& address, const ReadOptions& options,
                                                           bool second_choice);

}  // namespace rpca::io
