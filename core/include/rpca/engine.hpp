#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/format.hpp"
#include "rpca/frame.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Where a split frame goes. An empty view is an output that nobody wants, and costs nothing.
/// The mask is GRAY8; the others have the input's format. None may overlap the input.
struct Outputs {
  FrameView background;
  FrameView foreground;
  FrameView mask;
  FrameView residual;
};

/// One connected piece of the mask, in pixels of the frame.
struct Object {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  double area = 0;  ///< the share of the frame that its pixels cover
};

/// In pixels of the frame, from its top left corner.
struct Point {
  double x = 0;
  double y = 0;

  friend bool operator==(const Point&, const Point&) = default;
};

/// Something that is followed from frame to frame, as it is in this one. Rain, insects and the like get no track, so
/// a track is first reported some frames after it was first seen.
struct Track : Object {
  std::int64_t id = 0;  ///< from 1, and never used again
  Point centroid{};
  Point velocity{};  ///< pixels a second
  Point origin{};    ///< the centroid when it was first seen
  double age = 0;    ///< seconds since then
  double rest = 0;   ///< seconds for which it has lain wholly still
};

struct FrameReport {
  std::vector<Object> objects{};       ///< largest first
  std::vector<Track> tracks{};         ///< those in sight that are between `min_area` and `max_area`, by id
  std::vector<std::int64_t> hidden{};  ///< tracks that are out of sight and may return; any other has ended
  double coverage = 0;                 ///< the share of the frame that is foreground
  bool reliable = false;               ///< false while warming up, and while the whole picture changes or flashes
  bool scene_change = false;           ///< the old scene was given up at this frame, or a fixed camera was turned
  bool adrift = false;                 ///< the camera's motion could not be followed in the last ten seconds
  /// A homography, by rows, from the pixels of the scene's first frame to this one's.
  std::array<double, 9> scene_to_frame{1, 0, 0, 0, 1, 0, 0, 0, 1};
};

struct EngineStats {
  std::int64_t frames = 0;
  std::int64_t solves = 0;
  int samples = 0;
  int rank = 0;
  double solve_seconds = 0;  ///< wall time of the last model update
  double track_seconds = 0;  ///< and of following the objects through the last frame
  double model_age = 0;      ///< stream time since the model in use was begun
  bool solving = false;      ///< an update is under way, for which snapshot() would wait
};

/// What an engine has learned: its window, oldest sample first. All else follows from it.
struct Snapshot {
  struct Sample {
    double age = 0;  ///< seconds before the snapshot was taken
    Frame picture;
  };

  VideoFormat format;
  std::vector<Sample> samples;
};

enum class Pacing : std::uint8_t {
  kFile,  ///< a model takes effect at a fixed frame, so output depends on neither timing nor threads
  kLive,  ///< no frame waits for a model
};

/// Splits the frames of one camera into background and foreground.
///
/// Times are seconds on any clock. They may repeat, jump or run backwards; NaN stands for a missing one.
/// One thread at a time may call an engine, except for cancel().
class RPCA_API Engine {
 public:
  /// Throws std::invalid_argument naming the setting or the limit that stands in the way.
  Engine(const VideoFormat& format, const Settings& settings, Pacing pacing = Pacing::kFile);
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// Learns from `frame` and splits it. The report is valid until the next call.
  const FrameReport& split(ConstFrameView frame, double time, const Outputs& outputs);

  /// The background of the frame that was split last, for callers that want it only now and then. It must follow
  /// split(), with no preview(), reset() or restore() in between.
  void draw_background(FrameView out);

  /// Shows a frame that split() will get later, so that the window covers the future too. Frames come in order, but
  /// need not be all of them. A caller that delays frames previews each as it arrives; one that can seek previews the
  /// first `history` seconds before it splits frame 0.
  void preview(ConstFrameView frame, double time);

  /// What stands out in `frame` by itself, which may be any frame of the video. Nothing is learned or followed.
  /// There is no answer before the first split, for a camera that moves, or if the scene itself is in doubt.
  [[nodiscard]] std::optional<std::vector<Object>> glance(ConstFrameView frame);

  /// Takes over the options that are adjustable. The other settings are fixed for an engine's life.
  void adjust(const Settings& settings);

  /// Nothing is foreground where `zones`, a GRAY8 picture of any size, is over 127. An empty Frame clears them.
  void ignore(const Frame& zones);

  /// While set, no model update is begun. For callers that fall behind.
  void defer_updates(bool defer);

  /// While set, frames are known to be damaged: they are split, but teach nothing and move no track.
  void set_damaged(bool damaged);

  /// Forgets the scene.
  void reset();

  /// Abandons the update that is under way, so that a split() that waits for it returns soon. Thread-safe.
  void cancel();

  [[nodiscard]] Snapshot snapshot() const;
  /// Starts from an earlier snapshot with no warm-up. A picture of the empty scene is a snapshot with one sample.
  /// Throws std::invalid_argument if the snapshot is empty or has another size or pixel format.
  void restore(const Snapshot& snapshot);

  [[nodiscard]] EngineStats stats() const;
  [[nodiscard]] const VideoFormat& format() const;

 private:
  class RPCA_PRIVATE Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rpca
