// Tracks as metas, and their events as messages.
#include <gtest/gtest.h>
#ifdef RPCA_HAS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

constexpr const char* kWatcher = "rpca name=e output=original ! fakesink name=out";
/// Halfway through the first crossing.
constexpr int kHalfway = 150;

/// One goes right from 4 s to 8 s. The other comes from the right at 9 s, and stops in the middle at 11 s.
const SyntheticScene& two_callers() {
  static const SyntheticScene scene{
      {.width = 96, .height = 72, .actors = {crossing(4, 8), {.path = {{9, 1.1, 0.5}, {11, 0.4, 0.5}}}}}};
  return scene;
}

double number_in(const GstStructure* structure, const char* field) {
  GValue number = G_VALUE_INIT;
  const GValue* value = gst_structure_get_value(structure, field);
  EXPECT_TRUE(value != nullptr && g_value_transform(value, g_value_init(&number, G_TYPE_DOUBLE))) << field;
  return g_value_get_double(&number) / (G_VALUE_HOLDS_UINT64(value) ? GST_SECOND : 1);
}

const GValue* item_in(const GstStructure* structure, const char* field, guint index = 0) {
  return gst_value_array_get_value(gst_structure_get_value(structure, field), index);
}

TEST(Objects, TheirEventsAreMessagesWithIdsAndNames) {
  FedPipeline pipeline{kWatcher};
  pipeline.set("e", "lines", "Tür \"1\": 0.6,0 0.6,1");
  pipeline.set("e", "regions", "yard: 0,0.2 1,0.2 1,0.8 0,0.8");
  ASSERT_EQ(pipeline.play(two_callers(), two_callers().index(15)), "");
  const auto crossings = pipeline.events("line-crossed");
  ASSERT_EQ(crossings.size(), 2U);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(number_in(crossings[i], "id"), i + 1);
    EXPECT_STREQ(gst_structure_get_string(crossings[i], "line"), "Tür \"1\"");
    EXPECT_STREQ(gst_structure_get_string(crossings[i], "direction"), i == 0 ? "right" : "left");
    EXPECT_STREQ(g_value_get_string(item_in(crossings[i], "regions")), "yard");
  }
  EXPECT_NEAR(number_in(crossings[0], "timestamp"), 6.35, 0.15);
  EXPECT_EQ(pipeline.events("object-start").size(), 2U);
  ASSERT_EQ(pipeline.events("object-stopped").size(), 1U);
  EXPECT_NEAR(number_in(pipeline.events("object-stopped")[0], "timestamp"), 11, 0.5);

  ASSERT_EQ(pipeline.events("object-end").size(), 2U);
  const GstStructure* first_point = gst_value_get_structure(item_in(pipeline.events("object-end")[0], "path"));
  EXPECT_NEAR(number_in(first_point, "time"), 4.15, 0.25);
  EXPECT_LT(number_in(first_point, "x"), 8);
  ASSERT_EQ(pipeline.events("motion-end").size(), 1U);
  const GstStructure* end = pipeline.events("motion-end")[0];
  EXPECT_NEAR(number_in(end, "timestamp"), 11, 0.5);
  EXPECT_EQ(g_value_get_int64(item_in(end, "ids", 1)), 2);
}

TEST(Objects, ARegionOfInterestHasTheTracksIdSpeedAndAge) {
  FedPipeline pipeline{kWatcher};
  const Tap& out = pipeline.tap("out");
  ASSERT_EQ(pipeline.play(two_callers(), two_callers().index(10) + 1), "");
  EXPECT_NE(gst_buffer_get_video_region_of_interest_meta_id(out.shots().back().buffer.get(), 2), nullptr);
  auto* region = gst_buffer_get_video_region_of_interest_meta_id(out.shots()[kHalfway].buffer.get(), 1);
  ASSERT_NE(region, nullptr);
  const GstStructure* track = gst_video_region_of_interest_meta_get_param(region, "track");
  ASSERT_NE(track, nullptr);
  EXPECT_NEAR(number_in(track, "centroid-x"), 48, 2);
  EXPECT_NEAR(number_in(track, "velocity-x"), 27, 5);
  EXPECT_NEAR(number_in(track, "age"), 1.85, 0.25);
}

#ifdef RPCA_HAS_ANALYTICS
TEST(Objects, AreInTheAnalyticsMeta) {
  // A tap keeps copies, and GStreamer 1.28.1 leaves object detections out of a copy.
  gst::BufferPtr last;
  FedPipeline pipeline{kWatcher};
  pipeline.probe(pipeline.pad("out", "sink"), GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo& info) {
    last.reset(gst_buffer_ref(GST_BUFFER(info.data)));
    return GST_PAD_PROBE_OK;
  });
  ASSERT_EQ(pipeline.play(two_callers(), kHalfway + 1), "");
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(last.get());
  ASSERT_NE(meta, nullptr);
  GstAnalyticsODMtd box;
  ASSERT_TRUE(gst_analytics_relation_meta_get_od_mtd(meta, 0, &box));
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  float confidence = 0;
  ASSERT_TRUE(gst_analytics_od_mtd_get_location(&box, &x, &y, &width, &height, &confidence));
  EXPECT_NEAR(x + width / 2.0, 48, 2);

  GstAnalyticsTrackingMtd identity;
  ASSERT_TRUE(gst_analytics_relation_meta_get_direct_related(
      meta, box.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &identity));
  guint64 id = 0;
  GstClockTime first_seen = 0;
  GstClockTime last_seen = 0;
  gboolean lost = TRUE;
  ASSERT_TRUE(gst_analytics_tracking_mtd_get_info(&identity, &id, &first_seen, &last_seen, &lost));
  EXPECT_EQ(id, 1U);
  EXPECT_NEAR(static_cast<double>(first_seen) / GST_SECOND, 4.15, 0.25);
  EXPECT_EQ(last_seen, 6 * GST_SECOND);
  EXPECT_FALSE(lost);
}
#endif

TEST(Objects, KeepIdsOfTheirOwnAfterANewSize) {
  const SyntheticScene smaller{{.width = 64, .height = 48, .actors = {crossing(10, 14)}}};
  FedPipeline pipeline{kWatcher};
  pipeline.start(two_callers());
  pipeline.push(two_callers(), 0, kHalfway);
  pipeline.set_caps(video_info(smaller.format()));
  pipeline.push(smaller, kHalfway, smaller.index(12));
  const auto starts = pipeline.events("object-start");
  ASSERT_EQ(starts.size(), 2U);
  EXPECT_EQ(number_in(starts[1], "id"), 2);
  EXPECT_EQ(pipeline.events("object-end").size(), 1U);
}

TEST(Objects, InCorruptedBuffersRaiseNothing) {
  for (const char* lookahead : {"0", "1"}) {
    FedPipeline pipeline{kWatcher};
    pipeline.set("e", "lookahead", lookahead);
    pipeline.start(two_callers());
    for (int i = 0; i < two_callers().index(11); ++i) {
      gst::BufferPtr frame = pipeline.frame(two_callers(), i);
      if (i >= 95 && i < 205) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_CORRUPTED);
      ASSERT_EQ(pipeline.push(std::move(frame)), GST_FLOW_OK);
    }
    ASSERT_EQ(pipeline.end(), "");
    ASSERT_EQ(pipeline.events("object-start").size(), 1U) << lookahead;
    EXPECT_GT(number_in(pipeline.events("object-start")[0], "timestamp"), 8.9);
  }
}

TEST(Objects, ABadLineWhilePlayingIsNamedAndTheOldOneStays) {
  FedPipeline pipeline{kWatcher};
  pipeline.start(two_callers());
  pipeline.push(two_callers(), 0, 110);
  pipeline.set("e", "lines", "gate: 0.5,0 0.5,1");
  pipeline.push(two_callers(), 110, 120);
  pipeline.set("e", "lines", "door: 0.5,0");
  pipeline.push(two_callers(), 120, 180);
  EXPECT_EQ(pipeline.texts(GST_MESSAGE_WARNING),
            std::vector<std::string>{R"(line "door: 0.5,0" is not two points x,y x,y; the earlier value stays)"});
  EXPECT_EQ(pipeline.events("line-crossed").size(), 1U);
}

}  // namespace
}  // namespace rpca::test
