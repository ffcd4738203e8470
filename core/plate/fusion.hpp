#pragma once

#include <opencv2/core/mat.hpp>

#include "rpca/frame.hpp"

namespace rpca {

/// A guess at the grid of the empty scene.
struct Guess {
  cv::Mat1f support;  ///< how much speaks for each cell; positive
  Frame grid;
};

/// Takes into `guess` the parts of `rival` that are better: those with more support, and those that join what both
/// agree on without an outline. It is one minimum cut, so an object stays or goes whole, and seams run where they do
/// not show. Returns whether it took any.
bool fuse(Guess& guess, const Guess& rival);

/// Copies the cells of one grid to another where `cells` is not 0.
void copy_cells(const Frame& from, const cv::Mat1b& cells, Frame& to);

}  // namespace rpca
