#include "io/feed/skimmer.hpp"

#include <fmt/core.h>

#include <utility>

namespace rpca::io {

Skimmer::Skimmer(Reader& input, const ReadOptions& options, Judge may_pass_over)
    : input_{input},
      end_{options.end - kRangeSlack - input.facts().origin},
      may_pass_over_{std::move(may_pass_over)},
      decoder_{options.threads} {}

std::optional<VideoFrame> Skimmer::next() {
  while (std::optional<VideoFrame> frame = step()) {
    if (frame->time <= last_time_ || frame->time >= end_) continue;
    last_time_ = frame->time;
    return frame;
  }
  report_damage();
  return std::nullopt;
}

std::optional<VideoFrame> Skimmer::step() {
  for (;;) {
    if (std::optional<VideoFrame> frame = decoder_.next()) return frame;
    std::optional<VideoFrame> head = upcoming_ ? std::exchange(upcoming_, std::nullopt) : pull();
    if (!head || !head->stretch) return head;
    upcoming_ = pull();
    if (upcoming_ && may_pass_over_(*head, *upcoming_)) return head;
    decoder_.start(*head);
  }
}

std::optional<VideoFrame> Skimmer::pull() {
  try {
    return input_.next();
  } catch (const DamagedInput&) {
    damage_ = std::current_exception();
    return std::nullopt;
  }
}

void Skimmer::report_damage() {
  if (damage_) std::rethrow_exception(std::exchange(damage_, nullptr));
  const std::optional<double> flaw = decoder_.first_flaw();
  if (!flaw) return;
  const Place place = input_.place_of(*flaw);
  throw DamagedInput(fmt::format("'{}' is not whole: some of its frames are damaged, first at {:.2f} s",
                                 place.file.empty() ? input_.facts().name : place.file, place.offset));
}

}  // namespace rpca::io
