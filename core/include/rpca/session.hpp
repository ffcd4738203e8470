#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/engine.hpp"
#include "rpca/motion.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// What a session needs of the program around it. Either may be left empty.
struct Host {
  /// Decodes the file that `zones-picture` or `empty-scene` names to `format`, or throws naming the path and the cause.
  std::function<Frame(const std::string& path, const VideoFormat& format)> read_picture{};
  /// Gets a line for each decision that a maintainer would ask about. It is called from within the session's methods.
  std::function<void(std::string_view line)> log{};
};

/// The frames that are about to come, and how.
struct Feed {
  VideoFormat format;
  Pacing pacing = Pacing::kFile;
  double interval = 1.0 / 25;  ///< the time between frames that the source states
  /// Whether to see `history` seconds before the first frame is split, so that it has no ghosts. Pauses do not count,
  /// and a time-lapse gives at least `window` frames. A session that starts from a file skips this.
  bool learns_first = false;
  /// False if previews come from a second reader, so that no frame waits in memory and no limit applies.
  bool holds_frames = true;
};

/// One camera or file from start to end: an Engine with every option in force, zones, events and model files included.
///
///     session.begin({format});
///     for each frame:
///       while (session.wants_preview() && there is a later frame) session.preview(later frame, its time);
///       session.split(frame, time, outputs);
///     session.end_event();
///     session.save().get();
///
/// The caller keeps the frames between preview() and split(), or reads them twice. One thread at a time may call a
/// session, except for cancel().
class RPCA_API Session {
 public:
  /// Valid until the next call.
  struct Result {
    const FrameReport& report;
    std::span<const MotionEvent> events;
    std::string warning;  ///< a periodic save failed, or a model file was set aside
    /// Whether this frame is the best so far of the motion that is open, as the one that raises motion-start is.
    bool is_best_frame = false;
    const Site& site;
  };

  /// Throws as check_settings() does.
  explicit Session(const Settings& settings, Host host = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Whether begin() was last called for such frames.
  [[nodiscard]] bool fits(const VideoFormat& format) const;
  /// Starts a new model: before the first frame, and when size or format change. Only the first starts from
  /// `load-model` or `empty-scene`. Returns the ends of what was open.
  /// Throws, naming the setting, the limit or the file that stands in the way.
  std::span<const MotionEvent> begin(const Feed& feed);

  /// Whether the next frame should wait until more of what follows it has been previewed.
  [[nodiscard]] bool wants_preview() const;
  /// The seconds that the first learning has seen so far, as a share of `history`. It is 1 once that is over.
  [[nodiscard]] double learning_progress() const;
  /// Shows a frame that split() will get later. Previews start at the next frame to be split, and leave none out.
  /// An empty view stands for a frame that the caller has not decoded. The first learning then lasts until five were.
  /// Throws std::invalid_argument once it is clear that `lookahead` would hold more than half of the memory.
  void preview(ConstFrameView frame, double time);
  /// Says that the frames that were previewed and not yet split will never come, as after a seek.
  void drop_previews();

  /// As Engine::split(), but no id is used twice in the session's life, and an ended track never returns.
  /// Every `save-interval` it also begins a save, at a moment when no solve is under way.
  Result split(ConstFrameView frame, double time, const Outputs& outputs);

  /// As Engine::glance().
  [[nodiscard]] std::optional<std::vector<Object>> glance(ConstFrameView frame);
  /// Whether no object is being followed and no motion is open.
  [[nodiscard]] bool is_idle() const;

  /// As Engine::draw_background().
  void draw_background(FrameView out);

  /// Ends the objects and the motion that are open, if any: at the end of the stream, or when the camera is lost.
  std::span<const MotionEvent> end_event();
  /// The same, and forgets the scene.
  std::span<const MotionEvent> reset();

  /// Takes over the adjustable options. It keeps the old value of any that is unusable, takes the rest, and throws.
  void adjust(const Settings& settings);
  /// For callers that fall behind. While set, the model is renewed only when it is `history` seconds old.
  void defer_updates(bool defer);
  /// As Engine::set_damaged(): from a loss that the demuxer or the decoder reports until the next whole key frame.
  /// It holds for the frames that preview() gets meanwhile, too.
  void set_damaged(bool damaged);
  /// As Engine::cancel(). Thread-safe, also during begin().
  void cancel();

  /// Copies what was learned, and writes it to `save-model` on another thread. The future's get() waits for the disk,
  /// and throws if the write failed. It gives false if there is no file to save to, or nothing learned yet.
  [[nodiscard]] std::shared_future<bool> save();

  /// As Engine::snapshot(). It is empty before begin().
  [[nodiscard]] Snapshot snapshot() const;

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] EngineStats stats() const;

 private:
  class RPCA_PRIVATE Impl;
  std::unique_ptr<Impl> impl_;
};

/// Throws std::invalid_argument for a value out of range, and std::system_error for a file that the settings name and
/// that is missing or cannot be written.
RPCA_API void check_settings(const Settings& settings);

/// The longest that `lookahead` holds a frame back, if frames come every `interval` seconds.
[[nodiscard]] RPCA_API double longest_delay(double lookahead, double interval);

}  // namespace rpca
