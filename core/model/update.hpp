#pragma once

#include <optional>
#include <stop_token>

#include "model/model.hpp"
#include "model/window.hpp"

namespace rpca {

/// One model update: sketch the window, solve, and lift the answer to every pixel.
///
/// It first repaints the `adopted` cells of all samples from `last`, and drops the samples that stay outliers.
/// After a stop request there is no model, and the window still goes with `last`.
[[nodiscard]] std::optional<Model> update_model(Window& window, const Model& last, const BitMask& adopted,
                                                const Settings& settings, const std::stop_token& stop);

}  // namespace rpca
