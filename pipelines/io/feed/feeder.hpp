#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/feed/lookout.hpp"
#include "io/feed/skimmer.hpp"
#include "io/read/reader.hpp"
#include "rpca/session.hpp"

namespace rpca::io {

/// The first frame at `options.location`, converted and scaled to `info`.
[[nodiscard]] VideoFrame read_picture(const ReadOptions& options, const FrameInfo& info);

/// Feeds an input to a Session, and shows it the later frames that it asks for.
///
/// An input that can be opened again is read ahead by a second reader, and no frame is held. The frames of
/// other inputs wait in memory, as do those of a clip so small that this is quicker. For the first learning, the second
/// reader decodes only key frames wherever they will do.
///
/// With ReadOptions::key_frames_only, a stretch in which nothing happens is given as its key frame, and others in full.
class Feeder {
 public:
  using Opener = std::function<std::unique_ptr<Reader>(const ReadOptions&)>;

  /// Throws as open_reader() does, or Stopped.
  Feeder(ReadOptions options, const Settings& settings, Opener open = open_reader);
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;

  [[nodiscard]] Reader& input() const { return *input_; }

  /// Called for each frame that is read before the first can be split, with the share of them that is done.
  std::function<void(double)> on_learning;

  /// As Reader::next(). Each frame goes to split() before the next call. ReadOptions::on_packet is called only from
  /// here, and gets no packet long before its frame. Also throws TooFarAhead.
  [[nodiscard]] std::optional<VideoFrame> next();
  Session::Result split(const VideoFrame& frame, const Outputs& outputs);

  /// Events that ended since the last call because a live input changed its size or format.
  [[nodiscard]] std::vector<MotionEvent> take_cut_events();
  /// Ends the event that is open, if any.
  std::span<const MotionEvent> end_event() { return session_.end_event(); }
  /// If the settings ask for that.
  void save_model() { session_.save().get(); }

 private:
  struct Held {
    VideoFrame frame;
    std::vector<Packet> packets;  // that were read before it
  };

  void take_packet(Packet packet);
  void pass_on(std::vector<Packet> packets) const;
  [[nodiscard]] std::vector<Packet> take_packets_up_to(double time);
  void begin(const VideoFrame& first);
  void open_scout();
  [[nodiscard]] bool hold_next();
  [[nodiscard]] std::optional<VideoFrame> later_frame();
  void preview(const VideoFrame& frame);

  ReadOptions options_;
  Opener open_;
  std::vector<Packet> packets_;  // since the last frame that was read
  std::unique_ptr<Reader> input_;
  std::optional<VideoFormat> model_format_;  // of --load-model
  FrameInfo info_;                           // of the frames that the session was begun for
  Session session_;
  std::vector<MotionEvent> cut_events_;
  bool learning_ = true;
  Lookout lookout_{session_};
  std::optional<Skimmer> frames_;  // of the input

  bool scouting_ = false;
  std::unique_ptr<Reader> scout_;
  std::optional<Skimmer> scouted_frames_;

  std::deque<Held> held_;
  std::size_t previewed_ = 0;  // of those
  bool input_ended_ = false;
  std::exception_ptr damage_;  // thrown once the held frames are out
};

}  // namespace rpca::io
