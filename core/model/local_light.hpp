#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "model/basis.hpp"
#include "model/window.hpp"

// In a camera's picture, a patch of light is a lamp or a cloud, and belongs to the background. In measurements it is
// signal. The gain, the later factors and the mean of the samples could each take it away; this is what stops them.
namespace rpca {

/// Whether light is followed in parts of the frame, rather than only in the whole.
[[nodiscard]] bool light_is_local(const Settings& settings, const VideoFormat& format);

/// The commonest gain of the blocks that have any weight, or 1. `sums` holds each gain times its weight.
[[nodiscard]] float common_gain(const cv::Mat1f& sums, const cv::Mat1f& weights);

/// Only the first factor, which is the whole frame's brightness. Another would learn any glow that comes twice.
[[nodiscard]] Factors brightness_only(Factors factors);

/// For each sample, the cells of `grid` that are brighter or darker than in most samples, by more than its brightness
/// as a whole accounts for. Means of blocks show the faint skirt of a glow, which no mask does.
[[nodiscard]] std::vector<BitMask> find_glows(const Layout& grid, std::span<const Sample* const> samples);

}  // namespace rpca
