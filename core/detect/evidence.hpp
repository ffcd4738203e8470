#pragma once

#include "detect/observation.hpp"

namespace rpca {

/// How far the cells and quads of one frame may be from their background.
class Tolerances {
 public:
  Tolerances(const Layout& layout, const Light& light, const Noise& noise, double sensitivity, float deepest_shadow);

  /// The cells that may hold a part of an object, however small or faint.
  void find_awake(const Registration& view, const Light& light, BitMask& awake) const;
  /// Fills in the scores and the evidence of a patch. Returns whether anything in it has changed.
  bool weigh(Patch& patch) const;

 private:
  void score(Patch& patch, int first, int end) const;

  const Noise& noise_;
  int quads_in_cell_;
  kernels::ComparedRow cells_;
  kernels::EvidenceRow quads_;
};

}  // namespace rpca
