#pragma once

#include <span>
#include <vector>

#include "objects/target.hpp"
#include "objects/tile_index.hpp"
#include "rpca/engine.hpp"
#include "video/homography.hpp"

namespace rpca {

/// Gives the objects in the mask identities that outlast crossings, merges, posts and stops.
class Tracker {
 public:
  explicit Tracker(cv::Size pixels) : pixels_{pixels}, now_{.frame = pixels / kQuad}, nearby_{now_.frame} {}

  /// `seconds` have passed since the last frame.
  void update(std::span<const Piece> pieces, float seconds, Sight sight);
  /// For a model of `pixels` whose places were those that `map` takes to them.
  void move(const Homography& map, cv::Size pixels);
  /// Ends all tracks.
  void clear() { targets_.clear(); }

  /// Fills in `tracks` and `hidden`.
  void report(const Settings& settings, const Homography& to_frame, FrameReport& report) const;

 private:
  static constexpr int kNone = -1;

  struct Pair {
    float cost = 0;
    int target = 0;
    int piece = 0;
  };

  void pair_up(bool trusted);
  void pair_leapers();
  void take_cheapest_pairs();
  void join_blobs();
  void gather_fragments();
  void follow_targets();
  void note_superfluous(const Piece& piece, std::span<Target* const> members) const;
  void part(Target& target, std::span<const Piece* const> pieces, std::vector<Target>& born);
  void measure_swarm();
  void admit();
  [[nodiscard]] bool has_ended(const Target& target) const;

  cv::Size pixels_;
  std::vector<Target> targets_;
  std::int64_t last_id_ = 0;
  float airborne_ = 0;  // how many drops or the like a frame has lately had

  // Of the present frame.
  std::span<const Piece> pieces_;
  Conditions now_;
  TileIndex nearby_;
  std::vector<Pair> pairs_;
  std::vector<float> areas_;
  std::vector<Appearance> appearances_;         // for each piece
  std::vector<int> piece_of_;                   // for each target
  std::vector<int> owner_of_;                   // for each piece
  std::vector<float> spare_;                    // for each piece, the area that its targets do not account for
  std::vector<std::pair<int, int>> guests_;     // a piece, and a target besides its owner that is in it
  std::vector<std::pair<int, int>> fragments_;  // a target, and a piece besides its first
};

}  // namespace rpca
