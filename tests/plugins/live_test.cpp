// Live sources and overload.

#include <gst/base/gstbasesink.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "plugins/backlog.hpp"
#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

constexpr double kInterval = 0.04;

struct Outcome {
  int first_deferred = -1;
  int first_dropped = -1;
  int dropped = 0;
  double longest_wait = 0;
  gst::Load last = gst::Load::kOnTime;
};

/// Ten minutes of a camera with an endless queue, in front of an element whose frame i takes `cost(i)` seconds.
/// Frame i is ready `delay(i)` after its timestamp, and downstream takes none sooner than `lag` after it.
Outcome simulate(
    const std::function<double(int)>& cost, const std::function<double(int)>& delay = [](int) { return 0; },
    double lag = 0) {
  gst::Backlog backlog;
  Outcome outcome;
  double free_at = 0;
  for (int i = 0; i < 15'000; ++i) {
    const double ready = i * kInterval + delay(i);
    const double now = std::max(free_at, ready);
    outcome.last = backlog.judge(now, i * kInterval, now - free_at);
    const bool drop = outcome.last == gst::Load::kOverloaded;
    if (outcome.last == gst::Load::kBehind && outcome.first_deferred < 0) outcome.first_deferred = i;
    if (drop && outcome.dropped++ == 0) outcome.first_dropped = i;
    if (!drop) outcome.longest_wait = std::max(outcome.longest_wait, now - ready);
    free_at = drop ? now : std::max(now + cost(i), i * kInterval + lag);
  }
  return outcome;
}

TEST(Backlog, UpdatesGiveWayFirstAndNoMoreIsDroppedThanMustBe) {
  for (const double load : {1.05, 1.5, 4.0}) {
    std::mt19937 random{1};
    const Outcome outcome =
        simulate([&](int) { return load * kInterval * std::uniform_real_distribution{0.5, 1.5}(random); });
    EXPECT_GE(outcome.first_deferred, 0);
    EXPECT_LT(outcome.first_deferred, outcome.first_dropped);
    EXPECT_NEAR(outcome.dropped / 15'000.0, 1 - 1 / load, 0.01);
    EXPECT_LT(outcome.longest_wait, 0.8);
  }
}

TEST(Backlog, AStallThatWeCanCatchUpWithDropsNothing) {
  const auto quick = [](int) { return 0.01; };
  EXPECT_EQ(simulate([](int i) { return i == 100 ? 3 : 0.01; }).dropped, 0);
  // The network holds three seconds of frames, and then delivers them at once.
  EXPECT_EQ(simulate(quick, [](int i) { return i >= 100 && i < 175 ? (175 - i) * kInterval : 0; }).dropped, 0);
}

TEST(Backlog, ADownstreamThatLagsButKeepsPaceLosesNothing) {
  EXPECT_EQ(simulate([](int) { return 0.01; }, [](int) { return 0; }, 2).dropped, 0);
}

TEST(Backlog, LatencyStaysBoundedWhenOverloadFollowsAStall) {
  EXPECT_LT(simulate([](int i) { return i == 0 ? 3 : 0.05; }).longest_wait, 3.3);
  EXPECT_LE(simulate([](int i) { return i == 0 ? 100 : 0.05; }).longest_wait, 10);
}

TEST(Backlog, LatenessThatDroppingCannotCureIsExcused) {
  const auto half_busy = [](int) { return 0.015; };
  const std::vector<std::function<double(int)>> delays{
      [](int) { return 60; },
      [](int i) { return i > 100 ? 0.3 : 0; },
      [](int i) { return i > 100 ? 60 : 0; },
      [](int i) { return i * kInterval * 1e-3; },
  };
  for (const auto& delay : delays) {
    const Outcome outcome = simulate(half_busy, delay);
    EXPECT_LE(outcome.dropped, 3);
    EXPECT_EQ(outcome.last, gst::Load::kOnTime);
  }
}

std::string camera(bool live, int frames) {
  return std::string{"videotestsrc pattern=ball is-live="} + (live ? "true" : "false") +
         " num-buffers=" + std::to_string(frames) + " ! video/x-raw,format=I420,width=64,height=48,framerate=100/1 ! ";
}

std::vector<GstMessage*> our_qos(const TestPipeline& pipeline) {
  std::vector<GstMessage*> messages = pipeline.messages(GST_MESSAGE_QOS);
  std::erase_if(messages, [&](GstMessage* message) { return message->src != GST_OBJECT(pipeline["e"]); });
  return messages;
}

void expect_drops_are_reported(const TestPipeline& pipeline, const Tap& slow, int frames) {
  const int dropped = frames - slow.count();
  ASSERT_GT(dropped, 0);
  EXPECT_EQ(pipeline.stat("drops"), dropped);
  const std::vector<GstMessage*> messages = our_qos(pipeline);
  ASSERT_EQ(std::ssize(messages), dropped);
  guint64 counted = 0;
  gst_message_parse_qos_stats(messages.back(), nullptr, nullptr, &counted);
  EXPECT_EQ(counted, messages.size());
  for (int i = 1; i < slow.count(); ++i) {
    const GstBuffer* frame = slow.shots()[i].buffer.get();
    EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_DISCONT),
              frame->offset != slow.shots()[i - 1].buffer->offset + 1)
        << i;
  }
}

TEST(Live, UnderOverloadFramesAreDroppedAndReported) {
  TestPipeline pipeline{camera(true, 150) + "rpca name=e ! identity sleep-time=30000 ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  ASSERT_EQ(pipeline.run(), "");
  expect_drops_are_reported(pipeline, out, 150);
}

TEST(Live, AFileIsNeverDroppedFromHoweverLateItRuns) {
  TestPipeline pipeline{camera(false, 40) + "rpca name=e ! identity sleep-time=30000 ! fakesink name=out sync=true"};
  const Tap& out = pipeline.tap("out");
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(out.count(), 40);
  EXPECT_TRUE(our_qos(pipeline).empty());
}

/// Runs `hinder` for each frame of one branch of two, until the other branch has ended.
void expect_only_the_hindered_branch_loses(int frames, const std::function<void(const Tap& recording)>& hinder) {
  TestPipeline pipeline{camera(true, frames) +
                        "rpcasplit name=e e.background ! fakesink name=slow e.mask ! fakesink name=recording"};
  const Tap& slow = pipeline.tap("slow");
  const Tap& recording = pipeline.tap("recording");
  pipeline.probe(slow.pad(), GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo&) {
    if (slow.count() > 1 && !recording.log().ends_with("eos")) hinder(recording);
    return GST_PAD_PROBE_OK;
  });
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(recording.count(), pipeline.stat("frames"));
  EXPECT_LT(slow.count(), recording.count());
  expect_drops_are_reported(pipeline, slow, frames);
}

TEST(Live, ASlowBranchLosesOnlyItsOwnFrames) {
  expect_only_the_hindered_branch_loses(260, [](const Tap&) { g_usleep(100'000); });
}

TEST(Live, AStuckBranchLosesOnlyItsOwnFrames) {
  expect_only_the_hindered_branch_loses(
      260, [](const Tap& recording) { wait_until([&] { return recording.log().ends_with("eos"); }); });
}

TEST(Live, ABranchThatWaitsForAnEncoderAtAMuxerLosesNothing) {
  TestPipeline pipeline{camera(true, 200) +
                        "rpcasplit name=e matroskamux name=mux ! fakesink "
                        "e.mask ! identity name=raw ! mux. e.foreground ! x264enc rc-lookahead=130 threads=1 ! mux."};
  const Tap& raw = pipeline.tap("raw", false);
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(raw.count(), pipeline.stat("frames"));
}

TEST(Live, HeldFramesAreNotLateAtTheSink) {
  for (const char* element : {"rpca name=e lookahead=0.5 ", "rpcasplit name=e lookahead=0.5 e.mask "}) {
    TestPipeline pipeline{camera(true, 60) + element + "! fakesink name=out sync=true"};
    const Tap& out = pipeline.tap("out");
    ASSERT_EQ(pipeline.run(), "");
    EXPECT_GE(gst_base_sink_get_latency(GST_BASE_SINK(pipeline["out"])), GST_SECOND / 2);
    EXPECT_EQ(out.count() + pipeline.stat("drops"), 60);
  }
}

}  // namespace
}  // namespace rpca::test
