#pragma once

#include <array>

#include "detect/patch.hpp"

namespace rpca {

/// The shares of the light that shadows leave in this scene. One sun, or one set of lamps, casts them all alike.
class ShadowDepths {
 public:
  void note(float depth, int quads);
  /// Adds what one frame has shown, and forgets as much of the past.
  void add(const ShadowDepths& news);
  [[nodiscard]] bool is_usual(float depth) const;
  /// The least share of the light that any shadow is taken to leave.
  [[nodiscard]] float deepest() const;

 private:
  static constexpr int kBins = 20;

  [[nodiscard]] float total() const;

  std::array<float, kBins> quads_{};
};

/// Takes out of a patch's mask the pools of light and shade in which the background's texture is all that shows.
void remove_light(Patch& patch);

/// Takes cast shadows out of a patch's mask, and returns the depths of those that it is sure of.
///
/// A darker piece of the background's colour is a shadow if the background's texture shows through it. On flat ground
/// it is one if it lies beside a solid object, lies as deep as the `usual` ones, or is large and has a soft outline.
[[nodiscard]] ShadowDepths remove_shadows(Patch& patch, const ShadowDepths& usual);

}  // namespace rpca
