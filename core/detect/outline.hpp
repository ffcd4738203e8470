#pragma once

#include "detect/patch.hpp"
#include "video/layout.hpp"

namespace rpca {

/// Quads decide what is an object. Along its outline, pixels decide where exactly it ends.
class Outliner {
 public:
  explicit Outliner(const Layout& layout);

  /// The pixels of a patch's objects. `frame` is in the model's place.
  [[nodiscard]] BitMask trace(const Patch& patch, ConstFrameView frame) const;

 private:
  const Layout& layout_;
  std::vector<Gather> brightness_;  // the components of plane 0 that have a say
};

}  // namespace rpca
