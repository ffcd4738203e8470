#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "detect/patch.hpp"
#include "kernels/detect.hpp"
#include "model/projector.hpp"
#include "video/homography.hpp"

// What the steps from a frame to its mask hand on. All pictures are in the model's place.
namespace rpca {

/// How far each cell usually is from its background, in levels times kernels::kNoiseScale.
struct Noise {
  static constexpr std::int16_t kFirstGuess = 2 * kernels::kNoiseScale;

  explicit Noise(cv::Size cells) : luma(cells, kFirstGuess), colour(cells, kFirstGuess) {}

  cv::Mat1s luma;
  cv::Mat1s colour;
};

/// A frame with the camera's motion undone.
struct Registration {
  [[nodiscard]] bool is_moved() const { return shift || pose; }
  /// From the model's pixels to the frame's.
  [[nodiscard]] Homography to_frame() const {
    return pose ? pose->inverse() : Homography::shift(cv::Point{shift.x, shift.y});
  }

  Shift shift;
  std::optional<Homography> pose;  ///< from the frame to the model, if it was warped and not just shifted
  ConstFrameView full;
  Frame grid;
  BitMask unseen;  ///< the cells that the frame does not show, in which `full` is undefined
};

/// A frame's light, and how well the model accounts for it.
struct Light {
  Lighting lighting;
  Projector projector;          ///< draws the background at full size
  Frame background;             ///< of the grid, in that lighting
  float exposure = 1;           ///< its brightness against that of the last few seconds
  float light_step = 0;         ///< how far the light moved since the last frame, as a share
  float unexplained_light = 0;  ///< how much of the light the basis lacks, as a share
  float lost_texture = 0;       ///< the share of the background's textured blocks that the frame does not show
  float extra_noise = 0;        ///< levels by which the blocks that it does show are further off than usual
  float extra_colour = 0;       ///< and in colour
  float familiar = 0;           ///< the share of all blocks that show the background
};

/// What differs from the background.
struct Detection {
  std::vector<Patch> patches;
  BitMask covered;    ///< the cells of objects and a margin, which tell nothing about the background
  BitMask travelled;  ///< those of objects that travel
  BitMask changed;    ///< the cells that differ from the background, before any clean-up
  float coverage = 0;
};

/// The three results for one frame.
struct Observation {
  const Registration& view;
  const Light& light;
  const Detection& found;

  /// Whether so much differs from the background that the scene itself is in doubt.
  [[nodiscard]] bool in_doubt() const;
  /// Whether it is suddenly so much brighter or darker that a gain is a poor account of it.
  [[nodiscard]] bool is_out_of_reach() const;
  /// Whether the light differs much from the last frame's, as in a flash.
  [[nodiscard]] bool has_light_jumped() const;
  /// Any of these, or a change all over that is still being learned: the mask may well show no real objects.
  [[nodiscard]] bool is_upset() const;
};

}  // namespace rpca
