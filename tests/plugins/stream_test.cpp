// Events and time.

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <set>

#include "plugins/caps.hpp"
#include "plugins/video.hpp"
#include "rpca/model_file.hpp"
#include "support/scores.hpp"
#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

constexpr GstClockTime kFrame = GST_SECOND / 25;

const SyntheticScene& walker() {
  static const SyntheticScene scene{{.width = 64, .height = 48, .actors = {crossing(1, 4)}}};
  return scene;
}

GstEvent* new_marker() { return gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("marker")); }
GstEvent* new_tag() { return gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)); }

TEST(Stream, EveryPadGetsEveryFrameWithItsTimesFlagsAndMetas) {
  const gst::CapsPtr reference{gst_caps_new_empty_simple("timestamp/x-test")};
  for (const char* lookahead : {"0", "0.2"}) {
    for (const int frames : {0, 1, 7, 8, 9, 30}) {
      SCOPED_TRACE(testing::Message{} << frames << " frames, lookahead " << lookahead);
      FedPipeline pipeline{std::string{"rpcasplit name=e window=8 lookahead="} + lookahead + all_pads()};
      std::vector<Tap*> taps;
      taps.reserve(gst::kOutputs.size());
      for (const gst::OutputName& row : gst::kOutputs) taps.push_back(&pipeline.tap(row.name));
      pipeline.start(walker());
      for (int i = 0; i < frames; ++i) {
        gst::BufferPtr frame = pipeline.frame(walker(), i);
        if (i % 3 == 0) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_MARKER);
        gst_buffer_add_reference_timestamp_meta(frame.get(), reference.get(), 1000 + i, 0);
        ASSERT_EQ(pipeline.push(std::move(frame)), GST_FLOW_OK);
      }
      ASSERT_EQ(pipeline.end(), "");

      for (const Tap* tap : taps) {
        ASSERT_EQ(tap->count(), frames);
        for (int i = 0; i < frames; ++i) {
          GstBuffer* frame = tap->shots()[i].buffer.get();
          EXPECT_EQ(frame->pts, i * kFrame);
          EXPECT_EQ(frame->duration, kFrame);
          EXPECT_EQ(frame->offset, static_cast<guint64>(i));
          EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_MARKER), i % 3 == 0);
          ASSERT_EQ(gst_buffer_get_n_meta(frame, GST_REFERENCE_TIMESTAMP_META_API_TYPE), 1U);
          EXPECT_EQ(gst_buffer_get_reference_timestamp_meta(frame, nullptr)->timestamp, 1000U + i);
        }
      }
    }
  }
}

TEST(Stream, EachPadStartsAStreamOfItsOwnInOneGroup) {
  FedPipeline pipeline{"rpcasplit name=e" + all_pads()};
  std::vector<Tap*> taps;
  taps.reserve(gst::kOutputs.size());
  for (const gst::OutputName& row : gst::kOutputs) taps.push_back(&pipeline.tap(row.name));
  ASSERT_EQ(pipeline.play(walker(), 1), "");
  std::set<std::string> ids;
  std::set<guint> groups;
  for (const Tap* tap : taps) {
    EXPECT_EQ(tap->log(), "stream-start caps segment frame eos");
    ids.insert(gst::TextPtr{gst_pad_get_stream_id(tap->pad())}.get());
    guint group = 0;
    EXPECT_TRUE(gst_event_parse_group_id(
        gst::EventPtr{gst_pad_get_sticky_event(tap->pad(), GST_EVENT_STREAM_START, 0)}.get(), &group));
    groups.insert(group);
  }
  EXPECT_EQ(ids.size(), taps.size());
  EXPECT_EQ(groups.size(), 1U);
}

/// Runs a test on each element, with `out` as the sink.
class EitherElement : public testing::TestWithParam<const char*> {
 protected:
  static std::string with(const std::string& properties) {
    const std::string element = GetParam();
    return element + " name=e " + properties + (element == "rpca" ? " output=mask" : " e.mask") +
           " ! fakesink name=out";
  }
};
INSTANTIATE_TEST_SUITE_P(Stream, EitherElement, testing::Values("rpca", "rpcasplit"),
                         [](const auto& test) { return std::string{test.param}; });

TEST_P(EitherElement, EndsWithoutEverHavingCaps) {
  FedPipeline pipeline{with("lookahead=1")};
  gst_pad_set_active(pipeline.source(), TRUE);
  pipeline.set_state(GST_STATE_PLAYING);
  pipeline.send(gst_event_new_stream_start("empty"));
  EXPECT_EQ(pipeline.end(), "");
}

TEST_P(EitherElement, SerializedEventsWaitInLineWithHeldFrames) {
  FedPipeline pipeline{with("lookahead=1")};
  const Tap& out = pipeline.tap("out");
  pipeline.start(walker());
  pipeline.push(walker(), 0, 2);
  pipeline.send(new_marker());
  pipeline.push(walker(), 2, 3);
  pipeline.send(new_tag());
  pipeline.send(gst_event_new_gap(3 * kFrame, kFrame));
  pipeline.send_segment(4 * kFrame);
  pipeline.push(walker(), 4, 5);
  ASSERT_EQ(pipeline.end(), "");
  EXPECT_EQ(out.log(), "stream-start caps segment frame frame custom-downstream frame tag gap segment frame eos");
}

TEST_P(EitherElement, LookaheadHoldsThatManySecondsOfFrames) {
  FedPipeline pipeline{with("lookahead=0.2")};
  pipeline.start(walker());
  for (int i = 0; i < 10; ++i) {
    pipeline.push(walker(), i, i + 1);
    EXPECT_EQ(pipeline.stat("frames"), std::max(i - 4, 0));
  }
}

TEST_P(EitherElement, DrainsOnSegmentDoneGroupDoneAndNewCaps) {
  const std::vector<std::pair<std::string, std::function<void(FedPipeline&)>>> causes{
      {"segment-done", [](FedPipeline& p) { p.send(gst_event_new_segment_done(GST_FORMAT_TIME, 2 * kFrame)); }},
      {"stream-group-done", [](FedPipeline& p) { p.send(gst_event_new_stream_group_done(1)); }},
      {"caps", [](FedPipeline& p) { p.set_caps(video_info(walker().format(), 30)); }},
  };
  for (const auto& [name, cause] : causes) {
    FedPipeline pipeline{with("lookahead=1")};
    const Tap& out = pipeline.tap("out");
    pipeline.start(walker());
    pipeline.push(walker(), 0, 2);
    cause(pipeline);
    ASSERT_EQ(pipeline.stat("frames"), 2) << name;
    wait_until([&, &last = name] { return out.log() == "stream-start caps segment frame frame " + last; });
  }
}

TEST_P(EitherElement, FlushDropsHeldFramesButNotTheirTags) {
  FedPipeline pipeline{with("lookahead=1")};
  const Tap& out = pipeline.tap("out");
  pipeline.start(walker());
  pipeline.push(walker(), 0, 3);
  pipeline.send(new_tag());
  pipeline.send(new_marker());
  pipeline.flush();
  pipeline.push(walker(), 10, 12);
  ASSERT_EQ(pipeline.end(), "");
  EXPECT_EQ(out.timestamps(), (std::vector{10 * kFrame, 11 * kFrame}));
  EXPECT_TRUE(out.log().ends_with("segment tag frame frame eos")) << out.log();
}

TEST_P(EitherElement, FlushAndStopWakeAStreamThatWaitsForItsSink) {
  for (const bool stop : {false, true}) {
    FedPipeline pipeline{with("")};
    const Tap& out = pipeline.tap("out");
    pipeline.start(walker());
    pipeline.set_state(GST_STATE_PAUSED);
    auto pushing = std::async(std::launch::async, [&] { return pipeline.push(walker(), 0, 1000); });
    wait_until([&] { return out.count() == 1; });
    if (stop) {
      pipeline.set_state(GST_STATE_READY);
    } else {
      pipeline.send(gst_event_new_flush_start());
    }
    EXPECT_EQ(pushing.get(), GST_FLOW_FLUSHING);
  }
}

TEST_P(EitherElement, OnlyANewSizeOrFormatStartsANewModel) {
  FedPipeline pipeline{with("")};
  pipeline.start(walker());
  pipeline.push(walker(), 0, 30);
  const double learned = pipeline.stat("samples");
  ASSERT_GT(learned, 2);

  gst::BufferPtr broken = pipeline.frame(walker(), 30);
  GST_BUFFER_FLAG_SET(broken.get(), GST_BUFFER_FLAG_DISCONT);
  pipeline.push(std::move(broken));
  EXPECT_GE(pipeline.stat("samples"), learned) << "discont";
  pipeline.send_segment(31 * kFrame);
  pipeline.push(walker(), 31, 32);
  EXPECT_GE(pipeline.stat("samples"), learned) << "segment";
  pipeline.set_caps(video_info(walker().format(), 50));
  pipeline.push(walker(), 32, 33);
  EXPECT_GE(pipeline.stat("samples"), learned) << "rate";
  pipeline.flush();
  pipeline.push(walker(), 0, 1);
  EXPECT_GE(pipeline.stat("samples"), learned) << "flush";

  for (const Script& script : {Script{.width = 80, .height = 48}, Script{.width = 80, .height = 48, .pixel = "RGB"}}) {
    const SyntheticScene other{script};
    pipeline.set_caps(video_info(other.format()));
    ASSERT_EQ(pipeline.push(other, 0, 1), GST_FLOW_OK);
    EXPECT_LE(pipeline.stat("samples"), 1) << script.pixel;
    pipeline.push(other, 1, 30);
  }
  EXPECT_EQ(pipeline.end(), "");
}

TEST_P(EitherElement, LatencyIncludesHeldFrames) {
  // At 25 frames a second, half a second is between 12 and 13 frames.
  for (const auto& [lookahead, frames] : {std::pair{"0", 0}, {"0.2", 5}, {"0.5", 13}}) {
    FedPipeline pipeline{with(std::string{"lookahead="} + lookahead), true};
    pipeline.start(walker());
    const gst::QueryPtr query{gst_query_new_latency()};
    ASSERT_TRUE(gst_pad_peer_query(pipeline.pad("out", "sink"), query.get()));
    gboolean live = FALSE;
    GstClockTime latency = 0;
    gst_query_parse_latency(query.get(), &live, &latency, nullptr);
    EXPECT_TRUE(live);
    EXPECT_EQ(latency, frames * kFrame);

    const std::size_t announced = pipeline.messages(GST_MESSAGE_LATENCY).size();
    pipeline.set_caps(video_info(walker().format(), 3));
    EXPECT_EQ(pipeline.messages(GST_MESSAGE_LATENCY).size() > announced, frames > 0);
  }
}

// `job` waits for a solve on every pixel. Work is counted in CPU time, which load does not change.
void expect_flush_to_cancel(const std::function<void(FedPipeline&)>& prepare,
                            const std::function<void(FedPipeline&)>& job) {
  const auto work = [&](std::optional<std::clock_t> flush_after) {
    FedPipeline pipeline{"rpca name=e sketch-pixels=0 window=160 ! fakesink num-buffers=1"};
    prepare(pipeline);
    const std::clock_t start = std::clock();
    auto running = std::async(std::launch::async, job, std::ref(pipeline));
    if (flush_after) {
      wait_until([&] { return std::clock() - start > *flush_after; });
      pipeline.send(gst_event_new_flush_start());
    }
    running.get();
    return std::clock() - start;
  };
  const std::clock_t whole = work(std::nullopt);
  EXPECT_LT(work(whole / 10), whole * 3 / 4);
}

TEST(Stream, FlushCancelsTheSolve) {
  const SyntheticScene scene{{.width = 64, .height = 48, .pixel = "GRAY8", .actors = {crossing(0, 4)}}};
  expect_flush_to_cancel(
      [&](FedPipeline& pipeline) {
        pipeline.set("e", "lookahead", "20");
        pipeline.start(scene);
        pipeline.push(scene, 0, 330);
      },
      [](FedPipeline& pipeline) { pipeline.send(gst_event_new_segment_done(GST_FORMAT_TIME, 0)); });
}

TEST(Stream, FlushCancelsTheSolveOfALoadedModel) {
  const SyntheticScene scene{{.width = 64, .height = 48, .pixel = "GRAY8"}};
  Snapshot model{scene.format(), {}};
  for (int i = 0; i < 160; ++i) model.samples.push_back({(160 - i) / 10.0, scene.frame(i)});
  const std::string file = testing::TempDir() + "flush-" + std::to_string(getpid()) + ".model";
  save_model(model, file);
  expect_flush_to_cancel(
      [&](FedPipeline& pipeline) {
        pipeline.set("e", "load-model", file);
        pipeline.start(scene);
      },
      [&](FedPipeline& pipeline) { pipeline.push(scene, 0, 1); });
  std::filesystem::remove(file);
}

TEST(Stream, AwkwardTimesLoseNoFrameAndStillSeparate) {
  struct Case {
    const char* name;
    int fps;
    GstClockTime (*timestamp)(GstClockTime index);
  };
  const std::vector<Case> cases{
      {"no rate", 0, [](GstClockTime i) { return i * kFrame; }},
      {"rate too high", 90000, [](GstClockTime i) { return i * kFrame; }},
      {"rate too low", 1, [](GstClockTime i) { return i * kFrame; }},
      {"no timestamps", 25, [](GstClockTime) { return GST_CLOCK_TIME_NONE; }},
      {"neither", 0, [](GstClockTime) { return GST_CLOCK_TIME_NONE; }},
      {"some timestamps", 25, [](GstClockTime i) { return i % 5 == 1 ? i * kFrame : GST_CLOCK_TIME_NONE; }},
      {"one timestamp for all", 25, [](GstClockTime) { return GstClockTime{0}; }},
      {"late start", 25, [](GstClockTime i) { return 1000 * 3600 * GST_SECOND + i * kFrame; }},
      {"backwards", 25, [](GstClockTime i) { return (1000 - i) * kFrame; }},
      {"jump", 25, [](GstClockTime i) { return i * kFrame + (i > 60 ? 60 * GST_SECOND : 0); }},
      {"jump back", 25, [](GstClockTime i) { return i * kFrame + (i > 60 ? 0 : 60 * GST_SECOND); }},
  };
  const SyntheticScene scene{{.width = 96, .height = 72, .actors = {crossing(3, 6)}}};
  const int frames = scene.index(4.5);
  for (const char* lookahead : {"0", "0.4"}) {
    for (const Case& awkward : cases) {
      SCOPED_TRACE(testing::Message{} << awkward.name << ", lookahead " << lookahead);
      FedPipeline pipeline{std::string{"rpca name=e output=mask lookahead="} + lookahead + " ! fakesink name=out"};
      const Tap& out = pipeline.tap("out");
      pipeline.start(video_info(scene.format(), awkward.fps));
      std::vector<GstClockTime> sent;
      for (int i = 0; i < frames; ++i) {
        gst::BufferPtr frame = pipeline.frame(scene, i);
        frame->pts = sent.emplace_back(awkward.timestamp(i));
        frame->duration = GST_CLOCK_TIME_NONE;
        ASSERT_EQ(pipeline.push(std::move(frame)), GST_FLOW_OK);
      }
      EXPECT_GE(out.count(), frames - 11);
      ASSERT_EQ(pipeline.end(), "");
      ASSERT_EQ(out.timestamps(), sent);
      EXPECT_GT(score_mask(out.shots().back().pixels(), scene.mask(frames - 1)).f(), 0.7);
    }
  }
}

TEST(Stream, DamageThatCarriesNoFlagRaisesNoEventAndStaysOutOfTheBackground) {
  const SyntheticScene scene{{.width = 96, .height = 72, .damage = {3, 3.04, 4}}};
  FedPipeline pipeline{"rpca name=e output=background ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  const int frames = scene.index(5);
  ASSERT_EQ(pipeline.play(scene, frames), "");
  EXPECT_TRUE(pipeline.events("motion-start").empty());
  EXPECT_LT(picture_error(out.shots().back().pixels(), scene.background(frames - 1)).mean, 2);
}

TEST(Stream, LookaheadSeesPastSomeoneWhoIsThereAtTheStart) {
  const SyntheticScene scene{{.width = 96, .height = 72, .actors = {{.path = {{0, 0.5, 0.5}, {1, 1.2, 0.5}}}}}};
  const auto first_mask = [&](const std::string& lookahead) {
    FedPipeline pipeline{"rpca name=e output=mask lookahead=" + lookahead + " ! fakesink name=out"};
    const Tap& out = pipeline.tap("out");
    EXPECT_EQ(pipeline.play(scene, scene.index(5)), "");
    return score_mask(out.shots().front().pixels(), scene.mask(0)).f();
  };
  EXPECT_EQ(first_mask("0"), 0);
  EXPECT_GT(first_mask("4"), 0.7);
}

TEST(Stream, ALookaheadThatCannotFitInMemoryIsRefusedAtOnce) {
  TestPipeline pipeline{
      "videotestsrc pattern=black ! video/x-raw,format=RGBx,width=1920,height=1080,framerate=1000/1 "
      "! rpca name=e window=2 lookahead=600 ! fakesink"};
  const Tap& in = pipeline.tap("e", false);
  const std::string error = pipeline.run();
  EXPECT_TRUE(error.starts_with("lookahead=600 holds 600000 frames of 1920x1080, which take 4976.6 GB")) << error;
  EXPECT_TRUE(error.ends_with("lower lookahead or scale the video down")) << error;
  EXPECT_EQ(in.count(), 2);
}

TEST(Stream, ASeekGoesUpstreamOnceForAllSinks) {
  TestPipeline pipeline{
      "videotestsrc name=source num-buffers=100 ! video/x-raw,width=64,height=48,framerate=25/1 "
      "! rpcasplit name=e lookahead=0.2" +
      all_pads()};
  std::atomic<int> seeks = 0;
  pipeline.probe(pipeline.pad("source", "src"), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, [&](GstPadProbeInfo& info) {
    seeks += GST_EVENT_TYPE(info.data) == GST_EVENT_SEEK;
    return GST_PAD_PROBE_OK;
  });
  const Tap& mask = pipeline.tap("mask");
  const Tap& original = pipeline.tap("original");
  pipeline.set_state(GST_STATE_PAUSED);
  for (int seek = 1; seek <= 2; ++seek) {
    gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
    ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, seek * GST_SECOND));
    EXPECT_EQ(seeks, seek);
  }
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(mask.timestamps(), original.timestamps());
  ASSERT_GT(mask.count(), 3);
  EXPECT_EQ(mask.timestamps()[1], GST_SECOND);
  EXPECT_EQ(mask.timestamps()[2], 2 * GST_SECOND);
}

TEST(Stream, ARestartGivesTheSameFramesAgain) {
  FedPipeline pipeline{"rpca name=e output=background lookahead=0.2 ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  for (const char* threads : {"1", "3"}) {
    pipeline.set("e", "threads", threads);
    pipeline.start(walker());
    pipeline.push(walker(), 0, 65);
    EXPECT_EQ(pipeline.stat("frames"), 60);
    pipeline.set_state(GST_STATE_READY);
  }
  ASSERT_EQ(out.count(), 120);
  for (int i = 0; i < 60; ++i) EXPECT_TRUE(identical(out.shots()[i].pixels(), out.shots()[60 + i].pixels())) << i;
}

}  // namespace
}  // namespace rpca::test
