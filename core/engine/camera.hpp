#pragma once

#include <optional>

#include "detect/camera_watch.hpp"
#include "engine/scene_keeper.hpp"
#include "learn/anchor.hpp"
#include "learn/atlas.hpp"

namespace rpca {

/// Keeps the model under a camera that moves.
///
/// While the camera is fixed, the model is as large as a frame. Once it moves, the model gets a margin, and each frame
/// is warped onto it. When the view nears an edge, the model is made anew around it, from the ground that is known.
class Camera {
 public:
  Camera(Context& context, SceneKeeper& scene) : context_{context}, scene_{scene} {}

  /// What a frame has brought about.
  struct News {
    std::optional<Homography> moved;  ///< from the pixels of the model that was to those of the new one
    bool scene_change = false;
    bool started_over = false;
  };

  [[nodiscard]] bool moves() const { return pose_.has_value(); }
  /// Whether it has lately been impossible to tell where the camera points.
  [[nodiscard]] bool is_adrift() const;
  /// From the pixels of the scene's first frame to the model's.
  [[nodiscard]] Homography scene_to_model() const { return to_scene_.inverse(); }

  /// Takes what was seen by a camera that was thought to be fixed. Returns whether it must be looked at again.
  bool reconsider(ConstFrameView frame, const Observation& seen);
  /// Finds where a camera that moves() points now. False if the frame has no place on the model.
  bool follow(ConstFrameView frame, bool is_damaged);
  /// Warps the frame that was followed onto the model, which takes in the ground that is new.
  /// `zones`, if not empty, has the frame's quads that show nothing of the scene.
  Registration& place(ConstFrameView frame, const BitMask& zones);
  /// Takes what was seen there.
  void note(const Observation& seen);
  [[nodiscard]] News take_news() { return std::exchange(news_, {}); }

  /// The samples as the camera would see them now.
  [[nodiscard]] Snapshot in_view(Snapshot snapshot) const;
  /// Takes the camera for fixed, and its next frame for the scene's first. The model is gone if it had a margin.
  void forget();

 private:
  [[nodiscard]] std::optional<Alignment> align(ConstFrameView frame);
  void keep_in_model();
  void mind_rest(bool rests);
  void move_model(const VideoFormat& format, const Homography& new_to_old);
  void start_over(ConstFrameView frame);
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] cv::Size frame_size() const;
  [[nodiscard]] double now() const { return context_.clock.now(); }

  /// What only a moving camera needs.
  struct Gear {
    Gear(const VideoFormat& format, int cell);

    Geometry geometry;
    Reducer reducer;
    Frame grid;
    Frame warped;
    cv::Rect2d picture;  // the part of a frame that shows the scene
    Warper warper;
    Aligner aligner;
    std::optional<std::uint64_t> revision;  // of the model that the aligner has
    Homography pose_at_reference;
    double reference_time = 0;
    double usual_support = 1;
  };

  Context& context_;
  SceneKeeper& scene_;
  CameraWatch watch_;
  Atlas atlas_;
  Anchor anchor_;
  std::unique_ptr<Gear> gear_;
  News news_;

  Homography to_scene_;             // from the model
  std::optional<Homography> pose_;  // from the frame to the model
  cv::Point2d step_;                // of the view since the frame before, in the frame's pixels

  Homography rest_;  // the pose, in the scene, that it has kept since `rest_since_`
  double rest_since_ = 0;
  std::optional<Homography> home_;  // the pose that it had long kept before it set off
  double set_off_at_ = 0;
  double at_home_until_ = 0;

  double placed_at_ = 0;  // when a frame last had its place
  double clear_at_ = 0;   // and when most of one was background
  double clear_seconds_ = 0;
  std::optional<double> failed_at_;
  bool has_started_over_ = false;  // since it went adrift
};

}  // namespace rpca
