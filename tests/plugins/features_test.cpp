// Properties, events, zones and stored models.

#include <gst/controller/controller.h>
#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "rpca/model_file.hpp"
#include "rpca/options.hpp"
#include "support/planes.hpp"
#include "support/scores.hpp"
#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMask = "rpca name=e output=mask ! fakesink name=out";

const SyntheticScene& intruder() {
  static const SyntheticScene scene{{.width = 96, .height = 72, .actors = {crossing(4, 8)}}};
  return scene;
}

/// Halfway through the intruder's crossing.
constexpr int kMidway = 150;

double last_score(const Tap& out, int index) {
  return score_mask(out.shots().back().pixels(), intruder().mask(index)).f();
}

double seconds(const GstStructure* event, const char* field) {
  guint64 time = 0;
  EXPECT_TRUE(gst_structure_get_uint64(event, field, &time)) << field;
  return static_cast<double>(time) / GST_SECOND;
}

TEST(Properties, BothElementsHaveEveryOptionWithItsDefault) {
  for (const char* element : {"rpca", "rpcasplit"}) {
    const TestPipeline pipeline{std::string{element} + " name=e"};
    for (const Option& option : options()) {
      SCOPED_TRACE(option.name);
      GParamSpec* spec =
          g_object_class_find_property(G_OBJECT_GET_CLASS(pipeline["e"]), std::string{option.name}.c_str());
      ASSERT_NE(spec, nullptr);
      EXPECT_EQ((spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0, option.adjustable);
      GValue value = G_VALUE_INIT;
      g_object_get_property(G_OBJECT(pipeline["e"]), spec->name, &value);
      EXPECT_TRUE(g_param_value_defaults(spec, &value));
      g_value_unset(&value);
    }
  }
}

TEST(Properties, EachKindKeepsItsValueAndTextStaysText) {
  const TestPipeline pipeline{"rpcasplit name=e"};
  g_object_set(pipeline["e"], "method", static_cast<int>(Method::kPssv), "window", 9, "hold", 0.1, "shadows", TRUE,
               "save-model", R"("a" ! \b)", nullptr);
  int method = 0;
  int window = 0;
  double hold = 0;
  gboolean shadows = FALSE;
  gchar* path = nullptr;
  g_object_get(pipeline["e"], "method", &method, "window", &window, "hold", &hold, "shadows", &shadows, "save-model",
               &path, nullptr);
  EXPECT_EQ(static_cast<Method>(method), Method::kPssv);
  EXPECT_EQ(window, 9);
  EXPECT_EQ(hold, 0.1);
  EXPECT_TRUE(shadows);
  EXPECT_STREQ(gst::TextPtr{path}.get(), R"("a" ! \b)");
}

TEST(Properties, LocalLightDecidesWhetherAGlowIsInTheResidual) {
  constexpr int kFrames = 55;
  const cv::Rect middle{70, 50, 20, 20};
  const auto kept = [&](std::string_view pixel, const std::string& local_light) {
    const SyntheticScene scene{{.pixel = pixel, .lights = {{.rise = {2, 2}, .gain = 1.2, .radius = 0.15}}}};
    FedPipeline pipeline{"rpca name=e output=residual local-light=" + local_light + " ! fakesink name=out"};
    EXPECT_TRUE(G_IS_PARAM_SPEC_ENUM(g_object_class_find_property(G_OBJECT_GET_CLASS(pipeline["e"]), "local-light")));
    const Tap& out = pipeline.tap("out");
    EXPECT_EQ(pipeline.play(scene, kFrames), "");
    const auto level = [&](const Frame& frame) { return cv::mean(unpack(frame)[0](middle))[0]; };
    return (level(out.shots().back().pixels()) - level(out.shots().front().pixels())) /
           (level(scene.background(kFrames)) - level(scene.background(0)));
  };
  EXPECT_NEAR(kept("GRAY16_LE", "auto"), 1, 0.1);
  EXPECT_LT(kept("GRAY16_LE", "on"), 0.5);
  EXPECT_NEAR(kept("I420", "off"), 1, 0.1);
  EXPECT_LT(kept("I420", "auto"), 0.5);
}

TEST(Properties, AnyMayBeSetUntilTheFirstFrame) {
  const SyntheticScene scene{{.fps = 5}};
  FedPipeline pipeline{kMask};
  pipeline.start(scene);
  pipeline.set("e", "window", "3");
  ASSERT_EQ(pipeline.push(scene, 0, 50), GST_FLOW_OK);
  ASSERT_EQ(pipeline.end(), "");
  EXPECT_EQ(pipeline.stat("samples"), 3);
}

TEST(Properties, EveryMethodSeparates) {
  for (const MethodName& method : methods()) {
    FedPipeline pipeline{kMask};
    const Tap& out = pipeline.tap("out");
    pipeline.set("e", "method", std::string{method.name});
    ASSERT_EQ(pipeline.play(intruder(), kMidway + 1), "");
    EXPECT_GT(last_score(out, kMidway), 0.7) << method.name;
  }
}

TEST(Properties, MakingAnElementStartsNoThread) {
  const auto threads = [] { return std::distance(fs::directory_iterator{"/proc/self/task"}, {}); };
  const auto before = threads();
  const TestPipeline pipeline{"rpca ! rpcasplit"};
  pipeline.set_state(GST_STATE_READY);
  EXPECT_LE(threads(), before);
}

TEST(Properties, ASetterDoesNotWaitForTheStreamingThread) {
  FedPipeline pipeline{kMask};
  const Tap& out = pipeline.tap("out");
  pipeline.start(intruder());
  pipeline.set_state(GST_STATE_PAUSED);
  auto pushing = std::async(std::launch::async, [&] { return pipeline.push(intruder(), 0, 2); });
  wait_until([&] { return out.count() == 1; });
  pipeline.set("e", "sensitivity", "0.7");
  pipeline.set("e", "output", "background");
  g_signal_emit_by_name(pipeline["e"], "reset");
  EXPECT_EQ(pipeline.stat("frames"), 1);
  pipeline.set_state(GST_STATE_PLAYING);
  EXPECT_EQ(pushing.get(), GST_FLOW_OK);
}

TEST(Properties, AControllerSetsSensitivityByStreamTime) {
  const SyntheticScene faint{
      {.width = 96, .height = 72, .actors = {crossing(4, 8, 0.5, {.contrast = 0, .texture = 0, .colour = 0})}}};
  const auto found = [&](double sensitivity) {
    FedPipeline pipeline{kMask};
    const Tap& out = pipeline.tap("out");
    const gst::ObjectPtr<GstControlSource> curve{gst_interpolation_control_source_new()};
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(curve.get()), 5 * GST_SECOND, sensitivity);
    gst_object_add_control_binding(
        GST_OBJECT(pipeline["e"]),
        gst_direct_control_binding_new_absolute(GST_OBJECT(pipeline["e"]), "sensitivity", curve.get()));
    EXPECT_EQ(pipeline.play(faint, kMidway), "");
    double sum = 0;
    for (const Shot& shot : out.shots()) sum += coverage(shot.pixels());
    return sum;
  };
  EXPECT_GT(found(1), found(0));
}

TEST(Properties, HoldTakesEffectWhilePlaying) {
  const SyntheticScene scene{
      {.width = 96, .height = 72, .fps = 5, .actors = {{.path = {{25, -0.2, 0.5}, {27, 0.5, 0.5}}}}}};
  FedPipeline pipeline{kMask};
  const Tap& out = pipeline.tap("out");
  pipeline.start(video_info(scene.format(), 5));
  pipeline.push(scene, 0, scene.index(45));
  EXPECT_GT(coverage(out.shots().back().pixels()), 0.02);
  pipeline.set("e", "hold", "1");
  pipeline.push(scene, scene.index(45), scene.index(70));
  EXPECT_LT(coverage(out.shots().back().pixels()), 0.002);
}

TEST(Properties, StatsFollowTheModelAndResetForgetsIt) {
  FedPipeline pipeline{kMask};
  EXPECT_EQ(pipeline.stat("frames"), 0);
  pipeline.start(intruder());
  pipeline.push(intruder(), 0, kMidway);
  EXPECT_EQ(pipeline.stat("frames"), kMidway);
  EXPECT_EQ(pipeline.stat("drops"), 0);
  for (const char* field : {"solves", "samples", "rank", "solve-time", "model-age"})
    EXPECT_GT(pipeline.stat(field), 0) << field;

  ASSERT_EQ(pipeline.events("motion-start").size(), 1U);
  g_signal_emit_by_name(pipeline["e"], "reset");
  pipeline.push(intruder(), kMidway, kMidway + 1);
  EXPECT_LE(pipeline.stat("samples"), 1);
  EXPECT_EQ(pipeline.events("motion-end").size(), 1U);
}

TEST(Events, AnIntruderGivesOneEventWithTimesBoxesAndArea) {
  FedPipeline pipeline{"rpcasplit name=e lookahead=0.4 e.mask ! fakesink"};
  pipeline.start(intruder());
  pipeline.send_segment(GST_SECOND);
  pipeline.push(intruder(), 25, intruder().index(11));
  const auto starts = pipeline.events("motion-start");
  const auto ends = pipeline.events("motion-end");
  ASSERT_EQ(starts.size(), 1U);
  ASSERT_EQ(ends.size(), 1U);
  EXPECT_EQ(GST_MESSAGE_SRC(pipeline.messages(GST_MESSAGE_ELEMENT).front()), GST_OBJECT(pipeline["e"]));
  EXPECT_NEAR(seconds(starts[0], "timestamp"), 4.15, 0.25);
  EXPECT_EQ(seconds(starts[0], "stream-time"), seconds(starts[0], "timestamp"));
  EXPECT_NEAR(seconds(starts[0], "running-time"), seconds(starts[0], "timestamp") - 1, 1e-6);
  EXPECT_NEAR(seconds(ends[0], "timestamp"), 7.85, 0.25);
  EXPECT_NEAR(seconds(ends[0], "duration"), seconds(ends[0], "timestamp") - seconds(starts[0], "timestamp"), 1e-6);

  double area = 0;
  gst_structure_get_double(ends[0], "area", &area);
  EXPECT_NEAR(area, 0.12 * 0.3, 0.025);
  const GValue* boxes = gst_structure_get_value(ends[0], "boxes");
  ASSERT_EQ(gst_value_array_get_size(boxes), 1U);
  int y = 0;
  int height = 0;
  ASSERT_TRUE(gst_structure_get(gst_value_get_structure(gst_value_array_get_value(boxes, 0)), "y", G_TYPE_INT, &y,
                                "height", G_TYPE_INT, &height, nullptr));
  EXPECT_NEAR(y, 0.35 * 72, 3);
  EXPECT_NEAR(height, 0.3 * 72, 4);
}

TEST(Events, AnOpenEventIsClosedAtEosFlushStopAndANewSize) {
  const SyntheticScene other{{.width = 64, .height = 48}};
  const std::vector<std::function<void(FedPipeline&)>> endings{
      [](FedPipeline& p) { EXPECT_EQ(p.end(), ""); },
      [](FedPipeline& p) { p.flush(); },
      [](FedPipeline& p) { p.set_state(GST_STATE_READY); },
      [&](FedPipeline& p) {
        p.set_caps(video_info(other.format()));
        p.push(other, kMidway, kMidway + 1);
      },
  };
  for (const auto& end : endings) {
    FedPipeline pipeline{kMask};
    pipeline.start(intruder());
    pipeline.push(intruder(), 0, kMidway + 1);
    ASSERT_EQ(pipeline.events("motion-start").size(), 1U);
    ASSERT_TRUE(pipeline.events("motion-end").empty());
    end(pipeline);
    ASSERT_EQ(pipeline.events("motion-end").size(), 1U);
    EXPECT_DOUBLE_EQ(seconds(pipeline.events("motion-end")[0], "timestamp"), intruder().time(kMidway));
  }
}

TEST(Events, WarmUpALightSwitchAndAFlashRaiseNone) {
  const SyntheticScene scene{{.lights = {{.rise = {4, 4}, .gain = 0.5}}, .flashes = {7}}};
  FedPipeline pipeline{kMask};
  ASSERT_EQ(pipeline.play(scene, scene.index(9)), "");
  EXPECT_TRUE(pipeline.events("motion-start").empty());
}

TEST(Events, ACutIsASceneChange) {
  const SyntheticScene scene{{.cuts = {4}}};
  FedPipeline pipeline{kMask};
  ASSERT_EQ(pipeline.play(scene, scene.index(8)), "");
  EXPECT_TRUE(pipeline.events("motion-start").empty());
  const auto changes = pipeline.events("scene-change");
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_NEAR(seconds(changes[0], "timestamp"), 5, 1.01);
}

TEST(Events, MinimumAreaAndDurationKeepAnIntruderQuiet) {
  for (const auto& [property, value] : {std::pair{"min-area", "0.1"}, {"min-duration", "5"}}) {
    FedPipeline pipeline{kMask};
    pipeline.set("e", property, value);
    ASSERT_EQ(pipeline.play(intruder(), intruder().index(9)), "");
    EXPECT_TRUE(pipeline.events("motion-start").empty()) << property;
  }
}

TEST(Events, ObjectsAreRegionsOfInterestOnEveryPad) {
  FedPipeline pipeline{"rpcasplit name=e" + all_pads()};
  const std::vector taps{&pipeline.tap("original"), &pipeline.tap("mask"), &pipeline.tap("foreground")};
  ASSERT_EQ(pipeline.play(intruder(), kMidway + 1), "");
  for (const Tap* tap : taps) {
    const auto regions = [&](int i) {
      return gst_buffer_get_n_meta(tap->shots()[i].buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
    };
    EXPECT_EQ(regions(75), 0U);
    ASSERT_EQ(regions(kMidway), 1U);
    const auto* region = gst_buffer_get_video_region_of_interest_meta_id(tap->shots().back().buffer.get(), 1);
    EXPECT_STREQ(g_quark_to_string(region->roi_type), "motion");
    EXPECT_NEAR(region->x + region->w / 2.0, 48, 2);
    EXPECT_NEAR(region->y + region->h / 2.0, 36, 2);
    EXPECT_NEAR(region->w, 0.12 * 96, 4);
  }
}

class Files : public testing::Test {
 protected:
  void SetUp() override { folder_ = gst::TextPtr{g_dir_make_tmp("rpca ! #%s-XXXXXX", nullptr)}.get(); }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }

  std::string write_picture(const Frame& frame, const std::string& encoder, const std::string& name) const {
    FedPipeline pipeline{"videoconvert name=e ! " + encoder + " ! filesink name=file"};
    pipeline.set("file", "location", path(name));
    const GstVideoInfo info = video_info(frame.format());
    pipeline.start(info);
    pipeline.push(make_buffer(frame, info));
    EXPECT_EQ(pipeline.end(), "");
    return path(name);
  }

  /// Learns the intruder's scene before anyone enters it.
  std::string write_model() const {
    FedPipeline pipeline{kMask};
    pipeline.set("e", "save-model", path("model"));
    EXPECT_EQ(pipeline.play(intruder(), 90), "");
    return path("model");
  }

  static std::string bytes(const std::string& file) {
    std::ifstream stream{file, std::ios::binary};
    return {std::istreambuf_iterator{stream}, {}};
  }

 private:
  fs::path folder_;
};

TEST_F(Files, ZonesAreSetAndClearedWhilePlaying) {
  // White in the middle third, and transparent white in the rest.
  Frame picture{{&pixel_format("RGBA"), 9, 5, true}};
  for (int y = 0; y < 5; ++y) {
    for (int x = 0; x < 9 * 4; ++x) picture.view().row(0, y)[x] = x % 4 < 3 || x / 12 == 1 ? 255 : 0;
  }
  const std::string file = write_picture(picture, "pngenc", "zones.png");
  for (const auto& [property, value] :
       {std::pair<std::string, std::string>{"zones", "0.33,0,0.34,1"}, {"zones-picture", file}}) {
    SCOPED_TRACE(property);
    FedPipeline pipeline{kMask};
    const Tap& out = pipeline.tap("out");
    pipeline.start(intruder());
    pipeline.push(intruder(), 0, 110);
    pipeline.set("e", property, value);
    pipeline.push(intruder(), 110, 121);
    EXPECT_GT(last_score(out, 120), 0.7);
    pipeline.push(intruder(), 121, kMidway);
    EXPECT_EQ(coverage(out.shots().back().pixels()), 0);

    pipeline.set("e", property, "nonsense");
    ASSERT_EQ(pipeline.push(intruder(), kMidway, kMidway + 2), GST_FLOW_OK);
    EXPECT_EQ(coverage(out.shots().back().pixels()), 0);
    ASSERT_EQ(pipeline.texts(GST_MESSAGE_WARNING).size(), 1U);
    EXPECT_NE(pipeline.texts(GST_MESSAGE_WARNING)[0].find("nonsense"), std::string::npos);

    g_object_set(pipeline["e"], property.c_str(), nullptr, nullptr);
    pipeline.push(intruder(), kMidway + 2, kMidway + 4);
    EXPECT_GT(last_score(out, kMidway + 3), 0.7);
  }
}

TEST_F(Files, UnusableSettingsFailTheStartWithOneErrorThatNamesThem) {
  for (const auto& [property, value] : {std::pair<std::string, std::string>{"zones", "0,0,7,7"},
                                        {"zones-picture", path("no.png")},
                                        {"empty-scene", path("no.png")},
                                        {"load-model", path("no.model")},
                                        {"save-model", path("no/model")}}) {
    const TestPipeline pipeline{"videotestsrc ! rpcasplit name=e e.mask ! fakesink"};
    pipeline.set("e", property, value);
    EXPECT_EQ(pipeline.set_state(GST_STATE_PLAYING), GST_STATE_CHANGE_FAILURE);
    ASSERT_EQ(pipeline.texts(GST_MESSAGE_ERROR).size(), 1U);
    EXPECT_NE(pipeline.finish().find(value), std::string::npos) << pipeline.finish();
  }
}

TEST_F(Files, ASavedModelOrAPictureOfTheEmptySceneNeedsNoWarmUp) {
  const SyntheticScene larger{{.width = 192, .height = 144, .pixel = "RGB"}};
  const std::vector<std::pair<std::string, std::string>> starts{
      {"load-model", write_model()},
      {"empty-scene", write_picture(intruder().background(0), "jpegenc quality=95", "empty.jpg")},
      {"empty-scene", write_picture(larger.background(0), "pngenc", "empty.png")},
  };
  for (const auto& [property, file] : starts) {
    FedPipeline pipeline{kMask};
    const Tap& out = pipeline.tap("out");
    pipeline.set("e", property, file);
    pipeline.start(intruder());
    ASSERT_EQ(pipeline.push(intruder(), kMidway, kMidway + 1), GST_FLOW_OK);
    EXPECT_GT(last_score(out, kMidway), 0.7) << file;
  }
}

TEST_F(Files, OneFileServesForLoadingAndSavingFromTheFirstRunOn) {
  FedPipeline pipeline{kMask};
  const Tap& out = pipeline.tap("out");
  pipeline.set("e", "load-model", path("model"));
  pipeline.set("e", "save-model", path("./model"));
  pipeline.start(intruder());
  pipeline.push(intruder(), 0, 90);
  pipeline.set_state(GST_STATE_NULL);
  const std::string saved = bytes(path("model"));
  ASSERT_FALSE(saved.empty());

  pipeline.start(intruder());
  pipeline.set_state(GST_STATE_NULL);
  EXPECT_EQ(bytes(path("model")), saved) << "a run without frames must leave the model alone";

  pipeline.start(intruder());
  pipeline.push(intruder(), kMidway, kMidway + 1);
  EXPECT_GT(last_score(out, kMidway), 0.7);
  EXPECT_TRUE(pipeline.texts(GST_MESSAGE_ERROR).empty());
}

TEST_F(Files, ADamagedOrMismatchedFileIsRefusedAndLeftAlone) {
  const std::string model = write_model();
  const std::string whole = bytes(model);
  std::ofstream{path("cut")} << whole.substr(0, whole.size() / 2);
  std::ofstream{path("text.png")} << "This is no picture.\n";
  const SyntheticScene other{{.width = 64, .height = 48}};
  for (const auto& [property, file, scene] : {std::tuple{"load-model", path("cut"), &intruder()},
                                              {"load-model", model, &other},
                                              {"empty-scene", path("text.png"), &intruder()}}) {
    {
      FedPipeline pipeline{kMask};
      pipeline.set("e", property, file);
      pipeline.set("e", "save-model", path("saved"));
      EXPECT_NE(pipeline.play(*scene, 3).find(file), std::string::npos) << pipeline.finish();
      EXPECT_EQ(pipeline.texts(GST_MESSAGE_ERROR).size(), 1U);
    }
    EXPECT_EQ(bytes(model), whole);
    EXPECT_FALSE(std::filesystem::exists(path("saved")));
  }
}

TEST_F(Files, AMismatchedModelThatWouldBeSavedOverIsSetAside) {
  const std::string model = write_model();
  const std::string whole = bytes(model);
  FedPipeline pipeline{kMask};
  pipeline.set("e", "load-model", model);
  pipeline.set("e", "save-model", model);
  EXPECT_EQ(pipeline.play(SyntheticScene{{.width = 64, .height = 48}}, 3), "");
  EXPECT_EQ(pipeline.texts(GST_MESSAGE_WARNING).size(), 1U);
  EXPECT_EQ(bytes(model + ".unused"), whole);
}

TEST_F(Files, AFrozenModelDoesNotChange) {
  const SyntheticScene scene{{.width = 96, .height = 72, .fps = 5, .actors = {{.present = {10}}}}};
  FedPipeline pipeline{"rpca name=e output=mask hold=1 ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  pipeline.start(video_info(scene.format(), 5));
  pipeline.push(scene, 0, scene.index(8));
  pipeline.set("e", "freeze", "true");
  pipeline.push(scene, scene.index(8), scene.index(8) + 1);
  const double solves = pipeline.stat("solves");
  pipeline.push(scene, scene.index(8) + 1, scene.index(60));
  EXPECT_EQ(pipeline.stat("solves"), solves);
  EXPECT_GT(coverage(out.shots().back().pixels()), 0.02);
  pipeline.set("e", "freeze", "false");
  pipeline.push(scene, scene.index(60), scene.index(90));
  EXPECT_LT(coverage(out.shots().back().pixels()), 0.002);
}

TEST_F(Files, TheModelIsSavedOnRequestAndAtIntervals) {
  FedPipeline pipeline{"rpca name=e save-interval=2 ! fakesink"};
  pipeline.set("e", "save-model", path("model"));
  const auto save = [&] {
    gboolean saved = FALSE;
    g_signal_emit_by_name(pipeline["e"], "save", &saved);
    return saved;
  };
  pipeline.start(intruder());
  EXPECT_FALSE(save());
  pipeline.push(intruder(), 0, 25);
  EXPECT_FALSE(fs::exists(path("model")));
  EXPECT_TRUE(save());
  EXPECT_TRUE(fs::remove(path("model")));
  pipeline.push(intruder(), 25, 80);
  wait_until([&] { return fs::exists(path("model")); });
}

/// While this lives, TBB has no thread to spare, so a solve ends only if the streaming thread waits for it.
class BusyWorkers {
 public:
  BusyWorkers() {
    for (int i = 0; i < count_; ++i) {
      arena_.enqueue(tasks_.defer([this] {
        ++busy_;
        wait_until([&] { return released_.load(); });
      }));
    }
    wait_until([&] { return busy_ == count_; });
  }
  ~BusyWorkers() {
    released_ = true;
    arena_.execute([&] { tasks_.wait(); });
  }

 private:
  int count_ = std::max(tbb::this_task_arena::max_concurrency() - 1, 1);
  tbb::task_arena arena_{count_ + 1};
  tbb::task_group tasks_;
  std::atomic<int> busy_ = 0;
  std::atomic<bool> released_ = false;
};

TEST_F(Files, APeriodicSaveWaitsForTheSolveAndTheStreamDoesNot) {
  FedPipeline pipeline{"rpca name=e save-interval=1 ! fakesink async=false", true};
  pipeline.set("e", "save-model", path("model"));
  gst_pipeline_use_clock(GST_PIPELINE(pipeline.get()), nullptr);
  pipeline.start(intruder());
  int next = intruder().index(3.5);
  {
    const BusyWorkers busy;
    ASSERT_EQ(pipeline.push(intruder(), 0, next), GST_FLOW_OK);
    EXPECT_EQ(pipeline.stat("frames"), next);
    EXPECT_EQ(pipeline.stat("solves"), 0);
    EXPECT_FALSE(fs::exists(path("model")));
  }
  wait_until(
      [&] { return pipeline.push(pipeline.frame(intruder(), next++)) != GST_FLOW_OK || fs::exists(path("model")); });
  EXPECT_GT(load_model(path("model"), intruder().format()).samples.size(), 1U);
}

TEST_F(Files, TheSaveSignalWaitsForTheSolveAndTheStreamDoesNot) {
  FedPipeline pipeline{"rpca name=e ! fakesink async=false", true};
  pipeline.set("e", "save-model", path("model"));
  gst_pipeline_use_clock(GST_PIPELINE(pipeline.get()), nullptr);
  pipeline.start(intruder());
  gboolean saved = FALSE;
  std::future<void> saving;
  {
    const BusyWorkers busy;
    ASSERT_EQ(pipeline.push(intruder(), 0, 25), GST_FLOW_OK);
    saving = std::async(std::launch::async, [&] { g_signal_emit_by_name(pipeline["e"], "save", &saved); });
    ASSERT_EQ(pipeline.push(intruder(), 25, kMidway), GST_FLOW_OK);
    EXPECT_EQ(pipeline.stat("solves"), 0);
  }
  saving.get();
  EXPECT_TRUE(saved);
}

TEST_F(Files, TheDebugLogGivesEachDecision) {
  testing::internal::CaptureStderr();
  gst_debug_set_threshold_for_name("rpca", GST_LEVEL_DEBUG);
  {
    const SyntheticScene scene{{.width = 96, .height = 72, .cuts = {4}}};
    FedPipeline pipeline{"rpca name=e output=mask lookahead=0.2 save-interval=2 ! fakesink"};
    pipeline.set("e", "save-model", path("model"));
    pipeline.start(scene);
    pipeline.push(scene, 0, scene.index(8));
    pipeline.flush();
  }
  gst_debug_unset_threshold_for_name("rpca");
  const std::string log = testing::internal::GetCapturedStderr();
  for (const char* line : {"input caps video/x-raw", "output caps video/x-raw", "latency of 0:00:00.2",
                           "new model for 96x72", "solve 1 took", "scene change", "posting scene-change",
                           "saving the model", "dropping 5 held frames", "saved the model"}) {
    EXPECT_NE(log.find(line), std::string::npos) << line << " is not in:\n" << log;
  }
}

TEST_F(Files, AFailedSaveWarnsWhileRunningAndIsAnErrorAtTheEnd) {
  fs::create_directory(path("gone"));
  FedPipeline pipeline{"rpca name=e save-interval=1 ! fakesink name=out"};
  const Tap& out = pipeline.tap("out", false);
  pipeline.set("e", "save-model", path("gone/model"));
  pipeline.start(intruder());
  pipeline.push(intruder(), 0, 1);
  fs::remove(path("gone"));
  for (int i = 1; pipeline.texts(GST_MESSAGE_WARNING).empty(); ++i)
    ASSERT_EQ(pipeline.push(intruder(), i, i + 1), GST_FLOW_OK);
  EXPECT_NE(pipeline.end().find(path("gone/model")), std::string::npos);
  EXPECT_TRUE(out.log().ends_with("eos"));
}

}  // namespace
}  // namespace rpca::test
