#pragma once

#include <opencv2/core/mat.hpp>

#include "stream/basis.hpp"

namespace rpca {

/// How far each cell usually is from its background, in sixteenths of a level.
struct Noise {
  cv::Mat1f luma;
  cv::Mat1f chroma;
  cv::Mat1f edges;
  cv::Mat1f smooth;
};

/// One frame as seen against the model. All pictures are in the model's place, with the camera's shake undone.
struct Observation {
  Shift shift;
  cv::Rect seen;  ///< the cells that the shaken frame covers
  ConstFrameView full;
  Frame grid;
  Lighting lighting;
  Frame background;   ///< of the grid
  cv::Mat1b mask;     ///< the cells of objects
  cv::Mat1b covered;  ///< those and a margin: the cells that tell nothing about the background
  float coverage = 0;
  float excess = 0;
  float exposure = 1;
  float lost_texture = 0;  ///< the share of the background's textured blocks that the frame does not show
  float light_step = 0;    ///< how far the light moved since the last frame, as a share
  float unexplained_light = 0;  ///< how much of the light the basis lacks, as a share
  Noise residual;
  cv::Mat1b raw;
  cv::Mat1f debug;
};

}  // namespace rpca
