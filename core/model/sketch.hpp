#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "model/basis.hpp"
#include "model/window.hpp"
#include "rpca/matrix.hpp"

// A window's temporal factors are fixed by a few hundred of its pixels, so that is all that the solver has to see.
namespace rpca {

/// The blocks of pixels whose brightness varies over the samples in a way that the whole frame's does not.
[[nodiscard]] std::vector<cv::Rect> find_lively_blocks(const Layout& layout, std::span<const Sample* const> samples);

/// The brightness of `pixels` well-spread pixels (all of them for 0), with a column for each sample. Up to half of them
/// lie in the `lively` blocks: the solver would take a lamp that only a few pixels show for sparse noise.
[[nodiscard]] Matrix sketch(const Layout& layout, std::span<const Sample* const> samples, int pixels,
                            std::span<const cv::Rect> lively = {});

/// Which columns of a sketch are flashes or damaged frames, by RPOM's outlier scores.
[[nodiscard]] std::vector<bool> find_outliers(const Matrix& sketch, const std::stop_token& stop);

/// The leading right singular vectors of a sketch's low-rank part, as many as matter.
[[nodiscard]] Factors temporal_factors(const Matrix& low_rank, std::span<const Sample* const> samples);

}  // namespace rpca
