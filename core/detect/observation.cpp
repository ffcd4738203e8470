#include "detect/observation.hpp"

namespace rpca {

// Parts of two scenes often look alike, so the mask alone may not tell. But an object leaves some of the scene intact.
bool Observation::in_doubt() const {
  // Shares of the frame.
  constexpr float kNearlyAll = 0.9F;
  constexpr float kUnderHalf = 0.4F;
  constexpr float kMuch = 0.2F;
  constexpr float kNearlyNothing = 0.05F;
  constexpr float kSome = 0.02F;
  const bool nothing_left =
      light.familiar < kNearlyNothing || (light.lost_texture > kNearlyAll && light.familiar < kUnderHalf);
  return found.coverage > kNearlyAll || (found.coverage > kMuch && nothing_left) ||
         (found.coverage > kSome && is_out_of_reach());
}

bool Observation::is_out_of_reach() const {
  constexpr float kReach = 2.5;
  return light.exposure > kReach || light.exposure < 1 / kReach;
}

bool Observation::has_light_jumped() const {
  constexpr float kJump = 0.1F;
  return light.light_step > kJump;
}

bool Observation::is_upset() const {
  constexpr float kUpsettingLevels = 4;
  return in_doubt() || has_light_jumped() ||
         (!view.is_moved() && light.extra_noise + light.extra_colour > kUpsettingLevels);
}

}  // namespace rpca
