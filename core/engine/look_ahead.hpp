#pragma once

#include <deque>

#include "rpca/session.hpp"
#include "video/clock.hpp"

namespace rpca {

/// Counts the frames that were previewed and not yet split, and says when there are enough of them.
class LookAhead {
 public:
  LookAhead() = default;
  LookAhead(const Feed& feed, const Settings& settings);

  [[nodiscard]] bool wants_more() const;
  [[nodiscard]] double learning_progress() const;

  /// Throws std::invalid_argument if the frames that `lookahead` holds will not fit in memory.
  void note_preview(double timestamp, bool is_decoded);
  void note_split();
  void clear();

 private:
  [[nodiscard]] bool is_learning() const;
  void check_memory() const;

  Feed feed_;
  double lookahead_ = 0;
  double history_ = 0;
  std::size_t window_ = 0;
  Clock seen_;  // of the first learning, to which a pause shows nothing
  std::size_t decoded_ = 0;
  double last_timestamp_ = 0;
  double elapsed_ = 0;
  std::deque<double> waiting_;  // the value of elapsed_ at each frame
};

}  // namespace rpca
