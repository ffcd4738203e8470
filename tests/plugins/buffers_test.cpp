// Buffers and colour.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "plugins/caps.hpp"
#include "plugins/video.hpp"
#include "rpca/engine.hpp"
#include "rpca/matte.hpp"
#include "support/scores.hpp"
#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

constexpr int kFrames = 75;

/// Someone is in the middle of its last frame.
SyntheticScene visitor(std::string_view pixel = "I420", bool full_range = false, int width = 70, int height = 45) {
  return SyntheticScene{
      {.width = width, .height = height, .pixel = pixel, .full_range = full_range, .actors = {crossing(2, 4)}}};
}

int value(const Shot& shot, int component, int x, int y) {
  gst::MappedFrame mapped{shot.buffer.get(), shot.info, GST_MAP_READ};
  const GstVideoFrame* frame = &mapped.frame();
  const guint8* at = GST_VIDEO_FRAME_COMP_DATA(frame, component) +
                     (y >> shot.info.finfo->h_sub[component]) * GST_VIDEO_FRAME_COMP_STRIDE(frame, component) +
                     (x >> shot.info.finfo->w_sub[component]) * GST_VIDEO_FRAME_COMP_PSTRIDE(frame, component);
  return GST_VIDEO_FRAME_COMP_DEPTH(frame, component) > 8 ? GST_READ_UINT16_LE(at) : *at;
}

std::set<int> levels(const Shot& shot, int component) {
  std::set<int> found;
  for (int y = 0; y < shot.info.height; ++y) {
    for (int x = 0; x < shot.info.width; ++x) found.insert(value(shot, component, x, y));
  }
  return found;
}

/// The last frame's outputs from the library itself, in the order of gst::kOutputs.
std::vector<Frame> library_outputs(const SyntheticScene& scene) {
  const VideoFormat format = gst::video_format(video_info(scene.format()));
  std::vector<Frame> frames;
  for (const VideoFormat& each : {format, format, format.mask_format(), format}) frames.emplace_back(each);
  Engine engine{format, {}};
  for (int i = 0; i < kFrames; ++i) {
    engine.split(scene.frame(i).view(), scene.time(i),
                 {frames[0].view(), frames[1].view(), frames[2].view(), frames[3].view()});
  }
  frames.emplace_back(format, scene.frame(kFrames - 1).view());
  return frames;
}

TEST(Buffers, EveryFormatGivesTheLibrarysOutputsOnEveryPad) {
  for (const PixelFormat& pixel : pixel_formats()) {
    SCOPED_TRACE(pixel.name);
    const SyntheticScene scene = visitor(pixel.name);
    FedPipeline pipeline{"rpcasplit name=e" + all_pads()};
    std::vector<Tap*> taps;
    taps.reserve(gst::kOutputs.size());
    for (const gst::OutputName& row : gst::kOutputs) taps.push_back(&pipeline.tap(row.name));
    ASSERT_EQ(pipeline.play(scene, kFrames), "");
    const std::vector<Frame> expected = library_outputs(scene);
    EXPECT_GT(score_mask(expected[2], scene.mask(kFrames - 1)).f(), 0.7);
    for (std::size_t i = 0; i < taps.size(); ++i) {
      EXPECT_TRUE(identical(taps[i]->shots().back().pixels(), expected[i])) << gst::kOutputs[i].name;
    }
  }
}

TEST(Buffers, TheFilterGivesEachOutputAndCanSwitchWhilePlaying) {
  const SyntheticScene scene = visitor();
  const std::vector<Frame> expected = library_outputs(scene);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    FedPipeline pipeline{std::string{"rpca name=e output="} + gst::kOutputs[(i + 1) % expected.size()].name +
                         " ! fakesink name=out"};
    const Tap& out = pipeline.tap("out");
    pipeline.start(scene);
    pipeline.push(scene, 0, kFrames - 1);
    pipeline.set("e", "output", gst::kOutputs[i].name);
    pipeline.push(scene, kFrames - 1, kFrames);
    EXPECT_TRUE(identical(out.shots().back().pixels(), expected[i])) << gst::kOutputs[i].name;
  }
}

TEST(Buffers, StridesOfUpstreamAndOfDownstreamsPoolAreFollowed) {
  const SyntheticScene scene = visitor();
  GstVideoAlignment padding{
      .padding_top = 2, .padding_bottom = 2, .padding_left = 8, .padding_right = 24, .stride_align = {}};
  GstVideoInfo padded = video_info(scene.format());
  gst_video_info_align(&padded, &padding);

  FedPipeline pipeline{"rpca name=e output=background ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  pipeline.probe(out.pad(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, [&](GstPadProbeInfo& info) {
    auto* query = static_cast<GstQuery*>(info.data);
    if (query->type != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
    const gst::ObjectPtr<GstBufferPool> pool{gst_video_buffer_pool_new()};
    GstStructure* config = gst_buffer_pool_get_config(pool.get());
    GstCaps* caps = nullptr;
    gst_query_parse_allocation(query, &caps, nullptr);
    gst_buffer_pool_config_set_params(config, caps, padded.size, 0, 0);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment(config, &padding);
    gst_buffer_pool_set_config(pool.get(), config);
    gst_query_add_allocation_pool(query, pool.get(), padded.size, 0, 2);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    return GST_PAD_PROBE_HANDLED;
  });
  pipeline.start(scene);
  for (int i = 0; i < kFrames; ++i) {
    gst::BufferPtr frame = make_buffer(scene.frame(i), padded);
    gst_buffer_add_video_meta_full(frame.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_I420, padded.width,
                                   padded.height, 3, padded.offset, padded.stride);
    frame->pts = i * GST_SECOND / 25;
    ASSERT_EQ(pipeline.push(std::move(frame)), GST_FLOW_OK);
  }
  GstBuffer* last = out.shots().back().buffer.get();
  ASSERT_EQ(gst_buffer_get_n_meta(last, GST_VIDEO_META_API_TYPE), 1U);
  EXPECT_EQ(gst_buffer_get_video_meta(last)->stride[0], padded.stride[0]);
  EXPECT_TRUE(identical(out.shots().back().pixels(), library_outputs(scene)[0]));
}

/// `frame` in the top left corner of a buffer whose GstVideoMeta says that it is of `size`.
gst::BufferPtr with_meta_of(const Frame& frame, const VideoFormat& size) {
  GstVideoInfo info = video_info(size);
  gst::BufferPtr buffer = make_buffer(frame, info);
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(&info), info.width,
                                 info.height, GST_VIDEO_INFO_N_PLANES(&info), info.offset, info.stride);
  return buffer;
}

TEST(Buffers, AVideoMetaThatIsLargerThanTheCapsChangesNoOutput) {
  const SyntheticScene scene = visitor("I420", false, 160, 120);
  const gst::BufferPtr larger = with_meta_of(scene.frame(0), {scene.format().pixel, 176, 128});
  EXPECT_EQ(gst::video_format(gst::MappedFrame{larger.get(), video_info(scene.format()), GST_MAP_READ}.frame().info),
            scene.format());

  const auto last_frames = [&](const char* lookahead, int width, int height) {
    FedPipeline pipeline{std::string{"rpcasplit name=e lookahead="} + lookahead +
                         " e.foreground ! video/x-raw,format=RGBA ! fakesink name=foreground"
                         " e.original ! fakesink name=original e.residual ! fakesink name=residual"};
    const std::array taps{&pipeline.tap("foreground"), &pipeline.tap("original"), &pipeline.tap("residual")};
    pipeline.start(scene);
    for (int i = 0; i < kFrames; ++i)
      pipeline.push(with_meta_of(scene.frame(i), {scene.format().pixel, width, height}));
    EXPECT_EQ(pipeline.end(), "");
    EXPECT_TRUE(std::ranges::includes(levels(taps[0]->shots().back(), GST_VIDEO_COMP_A), std::set{0, 255}));
    return std::array{taps[0]->shots().back().pixels(), taps[1]->shots().back().pixels(),
                      taps[2]->shots().back().pixels()};
  };
  for (const char* lookahead : {"0", "0.2"}) {
    EXPECT_TRUE(std::ranges::equal(last_frames(lookahead, 176, 128), last_frames(lookahead, 160, 120), identical));
  }
}

TEST(Buffers, AVideoMetaThatContradictsTheCapsGivesOneClearError) {
  for (const auto& [held, words] : {std::pair{VideoFormat{&pixel_format("I420"), 70, 44}, "70x44 I420"},
                                    {VideoFormat{&pixel_format("NV12"), 70, 45}, "70x45 NV12"}}) {
    FedPipeline pipeline{"rpca name=e ! fakesink"};
    pipeline.start(visitor());
    EXPECT_EQ(pipeline.push(with_meta_of(Frame{held}, held)), GST_FLOW_ERROR);
    EXPECT_EQ(pipeline.texts(GST_MESSAGE_ERROR),
              std::vector{std::string{"a buffer holds "} + words + ", but its caps say 70x45 I420"});
  }
}

TEST(Buffers, ADecodersPaddedFramesReachAVideoSinkWhole) {
  TestPipeline pipeline{
      "videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=70,height=46 ! x264enc ! avdec_h264 "
      "! rpca name=e output=original ! fakevideosink name=out sync=false"};
  const Tap& in = pipeline.tap("e");
  const Tap& out = pipeline.tap("out");
  ASSERT_EQ(pipeline.run(), "");
  ASSERT_EQ(out.count(), 3);
  ASSERT_GT(gst_buffer_get_video_meta(in.shots().back().buffer.get())->stride[0], 72);
  EXPECT_TRUE(identical(out.shots().back().pixels(), in.shots().back().pixels()));
}

TEST(Buffers, UpstreamIsOfferedAPoolAndItsOwnStrides) {
  FedPipeline pipeline{"rpcasplit name=e"};
  GstVideoInfo info = video_info(visitor().format());
  pipeline.start(info);
  const gst::QueryPtr query{gst_query_new_allocation(gst::CapsPtr{gst_video_info_to_caps(&info)}.get(), TRUE)};
  ASSERT_TRUE(gst_pad_peer_query(pipeline.source(), query.get()));
  EXPECT_TRUE(gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr));
  ASSERT_EQ(gst_query_get_n_allocation_pools(query.get()), 1U);
  GstBufferPool* pool = nullptr;
  guint size = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, &size, nullptr, nullptr);
  EXPECT_NE(gst::ObjectPtr<GstBufferPool>{pool}, nullptr);
  EXPECT_EQ(size, info.size);
}

TEST(Buffers, NoneOfUpstreamsIsKept) {
  const SyntheticScene scene = visitor();
  for (const std::string& description : {"rpcasplit name=e lookahead=0.4" + all_pads(), "rpcasplit name=e" + all_pads(),
                                         std::string{"rpca name=e output=original ! fakesink"}}) {
    FedPipeline pipeline{description};
    pipeline.start(scene);
    for (int i = 0; i < 20; ++i) {
      // As a capture element's wrapper does, the frame pins the camera's buffer and shares its memory.
      const gst::BufferPtr cameras = pipeline.frame(scene, i);
      gst::BufferPtr frame{gst_buffer_copy(cameras.get())};
      gst_buffer_add_parent_buffer_meta(frame.get(), cameras.get());
      ASSERT_EQ(pipeline.push(std::move(frame)), GST_FLOW_OK);
      ASSERT_TRUE(gst_buffer_is_writable(cameras.get()) && gst_buffer_is_all_memory_writable(cameras.get()))
          << description;
    }
  }
}

TEST(Buffers, OutputsComeFromAPoolAndCarryNothingBetweenTheirRows) {
  FedPipeline pipeline{"rpca name=e output=mask ! fakesink name=out"};
  std::set<GstBuffer*> distinct;
  const Tap& out = pipeline.tap("out");
  pipeline.probe(out.pad(), GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo& info) {
    EXPECT_NE(GST_BUFFER(info.data)->pool, nullptr);
    distinct.insert(GST_BUFFER(info.data));
    return GST_PAD_PROBE_OK;
  });
  ASSERT_EQ(pipeline.play(visitor(), 20), "");
  EXPECT_LE(distinct.size(), 3U);
  for (const Shot& shot : out.shots()) {
    for (int y = 0; y < shot.info.height; ++y) ASSERT_EQ(value(shot, 0, 70, y) + value(shot, 0, 71, y), 0);
  }
}

TEST(Buffers, AShortBufferGivesOneClearError) {
  FedPipeline pipeline{"rpca name=e ! fakesink"};
  pipeline.start(visitor());
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(pipeline.push(gst::BufferPtr{gst_buffer_new_allocate(nullptr, 100, nullptr)}), GST_FLOW_ERROR);
  EXPECT_EQ(pipeline.texts(GST_MESSAGE_ERROR),
            std::vector<std::string>{"a buffer of 100 bytes cannot be mapped as 70x45 I420, which takes 4968"});
}

TEST(Buffers, AFramePastTheLimitIsRefusedWithTheFigure) {
  const TestPipeline pipeline{"videotestsrc ! video/x-raw,format=GRAY8,width=20000,height=2 ! rpca ! fakesink"};
  EXPECT_TRUE(pipeline.run().starts_with("a frame of 20000x2 is past the limit of 16384"));
}

TEST(Buffers, TinyAndFlatPicturesGiveAnEmptyMask) {
  for (const char* size : {"width=1,height=1", "width=2,height=2", "width=3,height=200", "width=64,height=48"}) {
    TestPipeline pipeline{std::string{"videotestsrc pattern=black num-buffers=40 ! video/x-raw,format=I420,"} + size +
                          " ! rpcasplit name=e" + all_pads()};
    const Tap& mask = pipeline.tap("mask");
    const Tap& background = pipeline.tap("background");
    ASSERT_EQ(pipeline.run(), "") << size;
    EXPECT_EQ(levels(mask.shots().back(), 0), std::set{0}) << size;
    EXPECT_EQ(levels(background.shots().back(), 0), std::set{16}) << size;
  }
}

TEST(Colour, TwelveBitDataKeepsItsLevels) {
  const SyntheticScene scene = visitor("GRAY16_LE");
  FedPipeline pipeline{"videoconvert name=e ! rpca output=background ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  pipeline.start(scene);
  for (int i = 0; i < 30; ++i) {
    gst::BufferPtr frame = pipeline.frame(scene, i);
    GstMapInfo map;
    gst_buffer_map(frame.get(), &map, GST_MAP_READWRITE);
    for (auto& level : std::span{reinterpret_cast<std::uint16_t*>(map.data), map.size / 2}) level >>= 4;
    gst_buffer_unmap(frame.get(), &map);
    pipeline.push(std::move(frame));
  }
  EXPECT_GT(levels(out.shots().back(), 0).size(), 300U);
}

TEST(Colour, GreyOutputsSurviveVideoconvertWhateverTheInputsMatrix) {
  const SyntheticScene scene = visitor("GRAY8");
  GstVideoInfo info = video_info(scene.format());
  gst_video_colorimetry_from_string(&info.colorimetry, "1:0:0:0");
  FedPipeline pipeline{
      "rpcasplit name=e e.mask ! videoconvert ! video/x-raw,format=RGB ! fakesink name=mask e.background ! fakesink "
      "name=background"};
  const Tap& mask = pipeline.tap("mask");
  const Tap& background = pipeline.tap("background");
  pipeline.start(info);
  pipeline.push(scene, 0, kFrames);
  ASSERT_EQ(pipeline.end(), "");
  for (int component = 0; component < 3; ++component)
    EXPECT_EQ(levels(mask.shots().back(), component), (std::set{0, 255}));
  EXPECT_STREQ(gst::TextPtr{gst_video_colorimetry_to_string(&background.shots().back().info.colorimetry)}.get(),
               "1:4:0:0");
}

TEST(Colour, BlackFollowsTheRange) {
  for (const bool full_range : {false, true}) {
    FedPipeline pipeline{"rpca name=e output=foreground ! fakesink name=out"};
    const Tap& out = pipeline.tap("out");
    ASSERT_EQ(pipeline.play(visitor("I420", full_range), kFrames), "");
    const Shot& last = out.shots().back();
    EXPECT_EQ(value(last, 0, 0, 0), full_range ? 0 : 16);
    EXPECT_EQ(value(last, 1, 0, 0), 128);
    EXPECT_EQ(value(last, 2, 0, 0), 128);
  }
}

TEST(Colour, AspectColorimetryInterlacingAndOrientationAreKept) {
  TestPipeline pipeline{
      "videotestsrc num-buffers=2 ! "
      "video/x-raw,format=I420,width=64,height=48,pixel-aspect-ratio=16/15,colorimetry=bt2020 "
      "! capssetter caps=video/x-raw,interlace-mode=interleaved,field-order=top-field-first "
      "! taginject tags=image-orientation=rotate-90 ! rpcasplit name=e" +
      all_pads()};
  std::vector<Tap*> taps;
  taps.reserve(gst::kOutputs.size());
  for (const gst::OutputName& row : gst::kOutputs) taps.push_back(&pipeline.tap(row.name));
  ASSERT_EQ(pipeline.run(), "");
  for (const Tap* tap : taps) {
    const GstVideoInfo& info = tap->shots().back().info;
    EXPECT_EQ(info.par_n * 15, info.par_d * 16);
    EXPECT_EQ(info.interlace_mode, GST_VIDEO_INTERLACE_MODE_INTERLEAVED);
    EXPECT_EQ(GST_VIDEO_INFO_FIELD_ORDER(&info), GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST);
    EXPECT_EQ(info.colorimetry.matrix,
              GST_VIDEO_INFO_IS_GRAY(&info) ? GST_VIDEO_COLOR_MATRIX_BT601 : GST_VIDEO_COLOR_MATRIX_BT2020);
    EXPECT_NE(tap->log().find("tag frame"), std::string::npos);
  }
}

/// R, G, B of a pixel, by the textbook's formula for BT.601 in limited range.
std::array<double, 3> rgb(const Shot& shot, int x, int y) {
  const double unit = 1 << (GST_VIDEO_INFO_COMP_DEPTH(&shot.info, 0) - 8);
  const auto at = [&](int component) {
    return value(shot, GST_VIDEO_INFO_IS_GRAY(&shot.info) ? 0 : component, x, y) / unit;
  };
  if (!GST_VIDEO_INFO_IS_YUV(&shot.info)) return {at(0), at(1), at(2)};
  const double luma = 1.1644 * (at(0) - 16);
  const auto clip = [](double level) { return std::clamp(level, 0.0, 255.0); };
  return {clip(luma + 1.596 * (at(2) - 128)), clip(luma - 0.3918 * (at(1) - 128) - 0.813 * (at(2) - 128)),
          clip(luma + 2.0172 * (at(1) - 128))};
}

TEST(Colour, TheForegroundHasRealAlphaWhenDownstreamTakesNothingElse) {
  for (const auto& [from, to] : {std::pair{"RGBA", "RGBA"},
                                 {"BGR", "ARGB"},
                                 {"I420", "BGRA"},
                                 {"I420", "A420"},
                                 {"YUY2", "AYUV"},
                                 {"RGBx", "AYUV"},
                                 {"I420_10LE", "RGBA"},
                                 {"GRAY16_LE", "ABGR"}}) {
    SCOPED_TRACE(testing::Message{} << from << " to " << to);
    const SyntheticScene scene = visitor(from);
    FedPipeline pipeline{std::string{"rpca name=e output=foreground ! video/x-raw,format="} + to +
                         " ! fakesink name=out"};
    const Tap& in = pipeline.tap("e");
    const Tap& out = pipeline.tap("out");
    ASSERT_EQ(pipeline.play(scene, kFrames), "");
    const Shot& last = out.shots().back();
    const Frame mask = std::move(library_outputs(scene)[2]);
    ASSERT_GT(coverage(mask), 0.01);
    Frame alpha{mask.format()};
    soften_mask(mask.format(), mask.view(), alpha.view());
    for (int y = 0; y < last.info.height; ++y) {
      for (int x = 0; x < last.info.width; ++x) {
        ASSERT_EQ(value(last, GST_VIDEO_COMP_A, x, y), alpha.view().row(0, y)[x]);
        if (mask.view().row(0, y)[x] == 0) continue;
        for (int c = 0; c < 3; ++c) ASSERT_NEAR(rgb(last, x, y)[c], rgb(in.shots().back(), x, y)[c], 1.7);
      }
    }
    EXPECT_EQ(rgb(last, 0, 0), (std::array{0.0, 0.0, 0.0}));
  }
}

TEST(Colour, TheForegroundIsOpaqueWhenDownstreamCouldDropAlpha) {
  FedPipeline pipeline{"rpca name=e output=foreground ! videoconvert ! video/x-raw,format=RGBA ! fakesink name=out"};
  const Tap& out = pipeline.tap("out");
  ASSERT_EQ(pipeline.play(visitor("RGBA"), kFrames), "");
  EXPECT_EQ(levels(out.shots().back(), GST_VIDEO_COMP_A), std::set{255});
}

}  // namespace
}  // namespace rpca::test
