#pragma once

#include "learn/lore.hpp"

namespace rpca {

/// A background that was seen for this long is rarely wrong.
inline constexpr float kProvenSeconds = 5;

/// What is known of each cell besides its background: its noise, its timers, and the background that it had before.
///
/// Noise follows the residual, but may only grow by a share of itself in a given time. Otherwise objects that were
/// missed once would raise it until they were always missed. Under cover it follows the change from one frame to the
/// next, so that water or leaves that were taken for an object go quiet while someone who stands there does not.
/// What travels teaches it nothing, so a busy lane stays as sensitive as an empty one.
class CellHistory {
 public:
  struct Reading {
    Reading& operator+=(const Reading& other);

    float still = 0;            ///< seconds for which the cell has kept still
    float proof = 0;            ///< has shown its background
    float held = 0;             ///< has been covered
    float from_background = 0;  ///< levels by which the frame differs from its background
    float from_former = 0;      ///< and from the one before that
  };

  explicit CellHistory(const Frame& grid);

  /// Raises the first guess at the noise to what most of the frame shows. Otherwise a very noisy or dithered video
  /// would be all foreground, and never get the chance to learn.
  void calibrate(const Observation& seen);
  /// Learns from a frame that stands for `seconds`.
  void learn(const Observation& seen, float seconds);

  /// Those of `cells` that have kept still for `seconds`.
  [[nodiscard]] BitMask still_among(const BitMask& cells, float seconds) const;
  /// Notes that the content of `cells` has replaced `background`.
  void note_absorbed(const BitMask& cells, const Frame& background);
  void forget_former() { has_former_.clear(); }
  /// Counts the whole background as well proven, and the frame `grid` as having been still for `still_seconds`.
  void vouch(const Frame& grid, float still_seconds);

  /// Goes on from what another history of the same ground knew, which had seen `experience` seconds.
  void resume(Lore lore, float experience);
  /// Starts afresh in `cells`, which `grid` is the first to show.
  void note_new(const BitMask& cells, const Frame& grid);

  [[nodiscard]] const Lore& lore() const { return lore_; }
  [[nodiscard]] float experience() const { return experience_; }
  [[nodiscard]] const Noise& noise() const { return lore_.noise; }
  [[nodiscard]] Reading read(cv::Point cell, const Observation& seen) const;
  /// Whether a cell has changed in the last few lessons, or in the frame `grid` that no lesson has seen yet.
  [[nodiscard]] bool has_stirred(cv::Point cell, const Frame& grid) const;
  /// Whether any cell of a row, from `first` to the column `end`, has had another background.
  [[nodiscard]] bool has_former(cv::Point first, int end) const { return has_former_.count(first.y, first.x, end) > 0; }
  [[nodiscard]] float held(cv::Point cell) const { return lore_.held(cell); }

 private:
  Lore lore_;
  Frame former_;
  BitMask has_former_;
  cv::Mat1s last_;
  cv::Mat1b anchor_;
  cv::Mat1b stepped_;
  cv::Mat1s still_;
  cv::Mat1s lane_;
  float experience_ = 0;
};

}  // namespace rpca
