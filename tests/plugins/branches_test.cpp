// Several outputs. None of these pipelines has a queue after rpcasplit.

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <utility>

#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

std::string source(int frames, const std::string& size = "width=64,height=48") {
  return "videotestsrc name=source pattern=ball num-buffers=" + std::to_string(frames) +
         " ! video/x-raw,format=I420,framerate=25/1," + size + " ! ";
}

const SyntheticScene& still() {
  static const SyntheticScene scene{{.width = 64, .height = 48}};
  return scene;
}

void expect_all_frames(const std::string& description, int frames) {
  TestPipeline pipeline{description};
  const Tap& a = pipeline.tap("a", false);
  const Tap& b = pipeline.tap("b", false);
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(a.count(), frames);
  EXPECT_EQ(b.count(), frames);
  EXPECT_TRUE(pipeline.texts(GST_MESSAGE_WARNING).empty());
}

TEST(Branches, TwoSinksPreroll) {
  expect_all_frames(source(30) + "rpcasplit name=e e.background ! fakesink name=a e.foreground ! fakesink name=b", 30);
}

TEST(Branches, ADefaultEncoderBesideASinkPrerolls) {
  expect_all_frames(
      source(150) + "rpcasplit name=e e.background ! fakesink name=a e.foreground ! x264enc ! fakesink name=b", 150);
}

TEST(Branches, AnEncodedAndARawBranchMeetInOneMuxer) {
  expect_all_frames(source(150) +
                        "rpcasplit name=e matroskamux name=mux ! fakesink "
                        "e.mask ! identity name=a ! mux. e.foreground ! x264enc ! identity name=b ! mux.",
                    150);
}

TEST(Branches, TheOriginalPadKeepsStepWithHeld1080pFrames) {
  expect_all_frames(
      source(12, "width=1920,height=1080") +
          "rpcasplit name=e window=2 lookahead=0.32 e.original ! fakesink name=a e.mask ! fakesink name=b",
      12);
}

TEST(Branches, SoundPassesBesideALookaheadThroughAQueueWithoutLimits) {
  expect_all_frames("matroskamux name=mux streamable=true ! matroskademux name=demux " + source(100) +
                        "mux.video_0 "
                        "audiotestsrc num-buffers=100 samplesperbuffer=320 ! audio/x-raw,rate=8000 ! mux.audio_0 "
                        "demux.video_0 ! queue ! rpca lookahead=2 ! fakesink name=a "
                        "demux.audio_0 ! queue max-size-time=0 max-size-buffers=0 max-size-bytes=0 ! fakesink name=b",
                    100);
}

TEST(Branches, NothingIsRenderedForAnUnlinkedPad) {
  TestPipeline pipeline{source(20) + "rpcasplit name=e e.mask ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  std::atomic<int> rendered = 0;
  pipeline.probe(pipeline.pad("e", "background"), GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo&) {
    ++rendered;
    return GST_PAD_PROBE_OK;
  });
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(out.count(), 20);
  EXPECT_EQ(rendered, 0);
}

TEST(Branches, WithNoPadLinkedUpstreamIsToldSo) {
  FedPipeline pipeline{"rpcasplit name=e"};
  pipeline.start(still());
  EXPECT_EQ(pipeline.push(still(), 0, 1), GST_FLOW_NOT_LINKED);
}

TEST(Branches, LookaheadIsWholeAgainAfterATimeWithNoPadLinked) {
  FedPipeline pipeline{"rpcasplit name=e lookahead=0.2"};
  pipeline.start(still());
  EXPECT_EQ(pipeline.push(still(), 0, 10), GST_FLOW_NOT_LINKED);
  GstElement* branch = pipeline.add("fakesink name=late async=false");
  const Tap& late = pipeline.tap("late");
  ASSERT_TRUE(gst_element_link_pads(pipeline["e"], "mask", branch, "sink"));
  ASSERT_EQ(pipeline.push(still(), 10, 20), GST_FLOW_OK);
  EXPECT_EQ(pipeline.stat("frames"), 5);
  ASSERT_EQ(pipeline.end(), "");
  EXPECT_EQ(late.count(), 10);
}

TEST(Branches, APadIsLinkedAndUnlinkedWhilePlaying) {
  FedPipeline pipeline{"rpcasplit name=e e.mask ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  pipeline.start(still());
  pipeline.push(still(), 0, 10);

  GstElement* branch = pipeline.add("capsfilter caps=video/x-raw,format=RGBA ! fakesink name=late async=false");
  const Tap& late = pipeline.tap("late");
  ASSERT_TRUE(gst_element_link_pads(pipeline["e"], "foreground", branch, "sink"));
  ASSERT_EQ(pipeline.push(still(), 10, 13), GST_FLOW_OK);
  wait_until([&] { return late.count() == 3; });
  EXPECT_EQ(late.log(), "stream-start caps segment frame frame frame");
  EXPECT_EQ(late.timestamps().front(), 10 * GST_SECOND / 25);

  // The careless order: the branch is stopped while it is still linked.
  gst_element_set_state(branch, GST_STATE_NULL);
  ASSERT_EQ(pipeline.push(still(), 13, 40), GST_FLOW_OK);
  gst_bin_remove(GST_BIN(pipeline.get()), branch);
  ASSERT_EQ(pipeline.push(still(), 40, 50), GST_FLOW_OK);
  ASSERT_EQ(pipeline.end(), "");
  EXPECT_EQ(out.count(), 50);
}

TEST(Branches, OneEndingDoesNotStopTheRest) {
  TestPipeline pipeline{source(60) +
                        "rpcasplit name=e e.mask ! fakesink name=a num-buffers=5 e.residual ! fakesink name=b"};
  const Tap& a = pipeline.tap("a");
  const Tap& b = pipeline.tap("b");
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_LT(a.count(), 20);
  EXPECT_EQ(b.count(), 60);
}

TEST(Branches, AllEndingStopsAnEndlessSource) {
  const TestPipeline pipeline{source(-1) +
                              "rpcasplit name=e e.mask ! fakesink num-buffers=3 e.residual ! fakesink num-buffers=30"};
  EXPECT_EQ(pipeline.run(), "");
}

TEST(Branches, ARefusalIsAnErrorEvenOnTheLastFrame) {
  for (const int frames : {1, 50}) {
    FedPipeline pipeline{"rpcasplit name=e e.mask ! fakesink e.background ! video/x-raw,format=RGB ! fakesink"};
    pipeline.start(still());
    const GstFlowReturn flow = pipeline.push(still(), 0, frames);
    // Upstream posts the error that it is told of.
    if (flow != GST_FLOW_NOT_NEGOTIATED) {
      EXPECT_EQ(frames, 1);
      EXPECT_NE(pipeline.end(), "");
    }
  }
}

TEST(Branches, UpstreamIsAskedForWhatSuitsEveryPad) {
  TestPipeline pipeline{
      "videotestsrc num-buffers=2 ! rpcasplit name=e e.mask ! video/x-raw,width=48 ! fakesink name=a "
      "e.background ! video/x-raw,format=BGR,height=32 ! fakesink name=b e.foreground ! video/x-raw,format=AYUV ! "
      "fakesink name=c"};
  const std::vector<std::pair<const Tap*, GstVideoFormat>> taps{{&pipeline.tap("a"), GST_VIDEO_FORMAT_GRAY8},
                                                                {&pipeline.tap("b"), GST_VIDEO_FORMAT_BGR},
                                                                {&pipeline.tap("c"), GST_VIDEO_FORMAT_AYUV}};
  ASSERT_EQ(pipeline.run(), "");
  for (const auto& [tap, format] : taps) {
    const GstVideoInfo& info = tap->shots().back().info;
    EXPECT_EQ(GST_VIDEO_INFO_FORMAT(&info), format);
    EXPECT_EQ(info.width, 48);
    EXPECT_EQ(info.height, 32);
  }
}

TEST(Branches, OnlyTheFilterPassesQosUpstream) {
  for (const auto& [description, passed] : {std::pair{"rpca name=e", 1}, {"rpcasplit name=e e.mask", 0}}) {
    FedPipeline pipeline{std::string{description} + " ! fakesink name=out"};
    int seen = 0;
    pipeline.probe(pipeline.source(), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, [&](GstPadProbeInfo& info) {
      seen += GST_EVENT_TYPE(info.data) == GST_EVENT_QOS;
      return GST_PAD_PROBE_OK;
    });
    pipeline.start(still());
    gst_pad_push_event(pipeline.pad("out", "sink"),
                       gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, GST_SECOND));
    EXPECT_EQ(seen, passed);
  }
}

TEST(Branches, ASlowPreviewTakesNoFramesFromARecordingOfAFile) {
  TestPipeline pipeline{
      "videotestsrc num-buffers=60 ! video/x-raw,width=64,height=48,framerate=200/1 ! jpegenc ! jpegdec ! rpcasplit "
      "name=e "
      "e.background ! identity sleep-time=15000 ! fakesink sync=true qos=true max-lateness=1000000 e.mask ! fakesink "
      "name=out"};
  const Tap& out = pipeline.tap("out");
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(out.count(), 60);
  EXPECT_EQ(pipeline.stat("drops"), 0);
}

TEST(Branches, ASlowBranchSlowsAFileAndPilesUpNoFrames) {
  TestPipeline pipeline{
      source(150) +
      "rpcasplit name=e e.background ! identity name=slow sleep-time=3000 ! fakesink e.mask ! fakesink name=fast"};
  const Tap& fast = pipeline.tap("fast", false);
  const Tap& slow = pipeline.tap("slow", false);
  int greatest_lead = 0;
  pipeline.probe(slow.pad(), GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo&) {
    greatest_lead = std::max(greatest_lead, fast.count() - slow.count());
    return GST_PAD_PROBE_OK;
  });
  // On a machine that stalls for a quarter of a second, the slow branch rightly counts as stuck.
  auto longest_stall = std::chrono::steady_clock::duration::zero();
  pipeline.probe(slow.pad(), GST_PAD_PROBE_TYPE_BUFFER,
                 [&, last = std::chrono::steady_clock::now()](GstPadProbeInfo&) mutable {
                   const auto now = std::chrono::steady_clock::now();
                   longest_stall = std::max(longest_stall, now - std::exchange(last, now));
                   return GST_PAD_PROBE_OK;
                 });
  ASSERT_EQ(pipeline.run(), "");
  if (longest_stall > std::chrono::milliseconds{240}) GTEST_SKIP() << "the machine stalled";
  EXPECT_LE(greatest_lead, 8);
}

TEST(Branches, AStuckBranchHoldsABoundedNumberOfFramesAndSaysSo) {
  TestPipeline pipeline{source(400) +
                        "rpcasplit name=e e.background ! fakesink name=stuck async=false e.mask ! fakesink name=out"};
  const Tap& out = pipeline.tap("out", false);
  const Tap& stuck = pipeline.tap("stuck", false);
  std::atomic<bool> released = false;
  pipeline.probe(stuck.pad(), GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo&) {
    wait_until([&] { return released.load(); });
    return GST_PAD_PROBE_OK;
  });
  pipeline.set_state(GST_STATE_PLAYING);
  wait_until([&] { return !pipeline.texts(GST_MESSAGE_WARNING).empty(); });
  EXPECT_TRUE(
      pipeline.texts(GST_MESSAGE_WARNING).front().starts_with("200 frames are waiting on the pad 'background'"));
  EXPECT_EQ(out.count(), 201);
  released = true;
  ASSERT_EQ(pipeline.finish(), "");
  EXPECT_EQ(stuck.count(), 400);
  EXPECT_EQ(out.count(), 400);
}

}  // namespace
}  // namespace rpca::test
