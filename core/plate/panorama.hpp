#pragma once

#include <optional>
#include <vector>

#include "plate/pose_finder.hpp"
#include "plate/shot.hpp"
#include "video/reducer.hpp"

namespace rpca {

/// Keeps frames from all along a camera's way, and makes one flat picture of the empty scene from them.
class Panorama {
 public:
  /// It keeps a few frames of a fixed camera, and up to four times `window` of one that moves.
  Panorama(const Geometry& geometry, int window);

  void add(ConstFrameView frame, double time);

  /// Whether the camera has turned well away from its first view.
  [[nodiscard]] bool pans() const { return pans_; }
  /// The share of the frames that it looked at and could not place.
  [[nodiscard]] double lost_share() const;

  struct Result {
    Frame picture;
    bool is_cut = false;  ///< whether the limits of size or stretch left some of the view out
  };
  /// The largest rectangle that was seen all over. Nothing if that is hardly more than a frame.
  [[nodiscard]] std::optional<Result> make() const;

 private:
  struct View {
    Shot shot;        // as the camera saw it, with no grid
    Homography pose;  // from its cells to the first frame's
  };

  void note_motion(const Homography& pose);
  [[nodiscard]] bool make_room(double time, const Homography& pose);
  [[nodiscard]] std::vector<Shot> lay_out(const Geometry& canvas, const Homography& to_canvas) const;

  const Geometry& geometry_;
  Reducer reduce_;
  std::size_t window_;
  std::size_t capacity_;
  PoseFinder poses_;
  std::vector<View> views_;
  Frame grid_;       // of the frame in hand
  Frame kept_grid_;  // of the last view
  Frame spare_;
  std::int64_t frames_ = 0;
  std::int64_t looks_ = 0;
  std::int64_t lost_ = 0;
  bool pans_ = false;
};

}  // namespace rpca
