#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/read/reader.hpp"
#include "rpca/session.hpp"

namespace rpca::cli {

/// Feeds an input to a Session, and shows it the later frames that it asks for.
///
/// An input that can be opened again is read ahead by a second reader, and no frame is held. The frames of
/// other inputs wait in memory, as do those of a clip so small that this is quicker.
class Feeder {
 public:
  using Opener = std::function<std::unique_ptr<io::Reader>()>;

  /// `reopen` gives the same frames again. It is called at most once, and only for a repeatable input.
  Feeder(std::unique_ptr<io::Reader> input, Opener reopen, const Settings& settings);
  Feeder(const io::ReadOptions& options, const Settings& settings);
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;

  [[nodiscard]] io::Reader& input() const { return *input_; }

  /// Called for each frame that is read before the first can be split, with the share of them that is done.
  std::function<void(double)> on_learning;

  /// As io::Reader::next(). Each frame goes to split() before the next call.
  [[nodiscard]] std::optional<io::VideoFrame> next();
  Session::Result split(const io::VideoFrame& frame, const Outputs& outputs);

  /// Events that ended since the last call because a live input changed its size or format.
  [[nodiscard]] std::vector<MotionEvent> take_cut_events();
  /// Ends the event that is open, if any.
  std::span<const MotionEvent> end_event() { return session_.end_event(); }
  /// If the settings ask for that.
  void save_model() { session_.save().get(); }

 private:
  void begin(const io::VideoFrame& first);
  [[nodiscard]] bool hold_next();
  [[nodiscard]] std::optional<io::VideoFrame> later_frame();
  void preview(const io::VideoFrame& frame);

  std::unique_ptr<io::Reader> input_;
  Opener reopen_;
  std::optional<VideoFormat> model_format_;  // of --load-model
  io::FrameInfo info_;                       // of the frames that the session was begun for
  Session session_;
  std::vector<MotionEvent> cut_events_;
  bool learning_ = true;

  bool scouting_ = false;
  std::unique_ptr<io::Reader> scout_;

  std::deque<io::VideoFrame> held_;
  std::size_t previewed_ = 0;  // of those
  bool input_ended_ = false;
  std::exception_ptr damage_;  // thrown once the held frames are out
};

}  // namespace rpca::cli
