#pragma once

#include <span>

#include "detect/patch_cutter.hpp"
#include "detect/shadows.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Finds the objects in a frame that is registered and lit. The grid says where to look, and quads what is there.
class Detector {
 public:
  explicit Detector(const Geometry& geometry);

  /// The candidates, which are valid until the next call.
  std::span<const Blob> find_blobs(const Registration& view, const Light& light, const Noise& noise,
                                   const Settings& settings);
  /// Takes a verdict for each of those blobs. The result is valid until the next frame's are found.
  const Detection& conclude(const Registration& view, std::span<const Verdict> verdicts);

  [[nodiscard]] const Detection& last() const { return found_; }
  /// For a next frame that does not follow on the last.
  void restart() { found_.covered.clear(); }

 private:
  void mark_cells(const Patch& patch);

  const Layout& layout_;
  PatchCutter cutter_;
  ShadowDepths shadow_depths_;
  BitMask awake_;
  std::vector<Blob> blobs_;
  Detection found_;
};

}  // namespace rpca
