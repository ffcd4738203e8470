#pragma once

#include <opencv2/core/mat.hpp>

#include "image/bit_mask.hpp"
#include "stream/basis.hpp"

namespace rpca {

/// How far each cell usually is from its background, in levels times kernels::kNoiseScale.
struct Noise {
  cv::Mat1s luma;
  cv::Mat1s colour;
};

/// One frame as seen against the model. All pictures are in the model's place, with the camera's shake undone.
struct Observation {
  Shift shift;
  BitMask unseen;  ///< the cells that the shift moved out of the frame
  ConstFrameView full;
  Frame grid;

  Lighting lighting;
  Frame background;             ///< of the grid, in that lighting
  float usual_brightness = 0;   ///< follows its brightness slowly; 0 before the first frame
  float exposure = 1;           ///< its brightness against that
  float light_step = 0;         ///< how far the light moved since the last frame, as a share
  float unexplained_light = 0;  ///< how much of the light the basis lacks, as a share
  float lost_texture = 0;       ///< the share of the background's textured blocks that the frame does not show
  float extra_noise = 0;        ///< levels by which the blocks that it does show are further off than usual
  float extra_colour = 0;       ///< and in colour
  float familiar = 0;           ///< the share of all blocks that show the background

  BitMask mask;     ///< the cells of objects
  BitMask covered;  ///< those and a margin: the cells that tell nothing about the background
  BitMask changed;  ///< the cells that differ from the background, before any clean-up
  float coverage = 0;
};

}  // namespace rpca
