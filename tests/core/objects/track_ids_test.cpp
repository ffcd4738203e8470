#include "objects/track_ids.hpp"

#include <gtest/gtest.h>

namespace rpca {
namespace {

using Ids = std::vector<std::int64_t>;

FrameReport showing(const Ids& in_sight, const Ids& hidden = {}, double x = 10) {
  FrameReport report{.hidden = hidden};
  for (const std::int64_t id : in_sight) report.tracks.push_back({{}, id, {x, 5}, {}, {0, 5}, x / 10});
  return report;
}

Ids ids_in(const FrameReport& report) {
  Ids ids;
  for (const Track& track : report.tracks) ids.push_back(track.id);
  return ids;
}

TEST(TrackIds, CountUpInOrderOfSightAndLastWhileHidden) {
  TrackIds ids;
  EXPECT_EQ(ids_in(ids.renumber(showing({7}, {3}))), Ids{1});
  EXPECT_EQ(ids.renumber(showing({}, {3, 7})).hidden, Ids{1});
  EXPECT_EQ(ids_in(ids.renumber(showing({3, 7}))), (Ids{1, 2}));
}

TEST(TrackIds, AreNotUsedAgainByAnotherEngine) {
  TrackIds ids;
  EXPECT_EQ(ids_in(ids.renumber(showing({1, 2}))), (Ids{1, 2}));
  ids.forget();
  const Track track = ids.renumber(showing({1})).tracks.at(0);
  EXPECT_EQ(track.id, 3);
  EXPECT_EQ(track.origin, (Point{0, 5}));
}

// Or it would cross the same lines again.
TEST(TrackIds, ATrackThatOutlastsACutBeginsAnewWhereItIs) {
  TrackIds ids;
  EXPECT_EQ(ids_in(ids.renumber(showing({1}))), Ids{1});
  ids.cut();
  EXPECT_TRUE(ids.renumber(showing({}, {1})).hidden.empty());
  EXPECT_EQ(ids_in(ids.renumber(showing({1}, {}, 30))), Ids{2});
  const Track track = ids.renumber(showing({1}, {}, 50)).tracks.at(0);
  EXPECT_EQ(track.origin, (Point{30, 5}));
  EXPECT_DOUBLE_EQ(track.age, 2);
}

}  // namespace
}  // namespace rpca
