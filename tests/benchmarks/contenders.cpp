#include "contenders.hpp"

#include <fmt/core.h>
#include <gst/app/gstappsink.h>

#include <opencv2/bgsegm.hpp>

#include "commands/plate/sampler.hpp"
#include "io/feed/feeder.hpp"
#include "pipeline.hpp"
#include "plugins/video.hpp"
#include "rpca/engine.hpp"
#include "rpca/plate.hpp"
#include "support/planes.hpp"

namespace rpca::bench {
namespace {

/// Stands in for the file that `stage` shows.
class MemoryInput : public io::Reader {
 public:
  explicit MemoryInput(const Stage& stage)
      : stage_{stage},
        video_{stage.video()},
        facts_{.name = "clip", .repeatable = true, .duration = video_.back().time + video_.back().duration} {}

  std::optional<io::VideoFrame> next() override {
    if (next_ == video_.size()) return {};
    return stage_.frame(next_++);
  }
  void skip_to(double time) override {
    while (next_ + 1 < video_.size() && video_[next_ + 1].time <= time) ++next_;
  }
  [[nodiscard]] io::Place place_of(double time) const override { return {.offset = time}; }
  [[nodiscard]] const io::InputFacts& facts() const override { return facts_; }

 private:
  const Stage& stage_;
  const Video& video_;
  io::InputFacts facts_;
  std::size_t next_ = 0;
};

class OurContender : public Contender {
 public:
  explicit OurContender(const Stage& stage)
      : stage_{stage}, mask_{stage.info().format.mask_format()}, background_{stage.info().format} {}

  Frame mask() override { return stage_.crop(mask_); }
  Frame background() override { return stage_.crop(background_); }

 protected:
  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] Outputs outputs() { return {background_.view(), {}, mask_.view(), {}}; }

 private:
  const Stage& stage_;
  Frame mask_;
  Frame background_;
};

class CausalContender : public OurContender {
 public:
  CausalContender(const Stage& stage, const Settings& settings)
      : OurContender{stage}, input_{stage.frame(0)}, engine_{stage.info().format, settings} {}

  void prepare(int index) override { input_ = stage().frame(index); }
  void split(int /*index*/) override { engine_.split(input_.view(), input_.time, outputs()); }

 private:
  io::VideoFrame input_;
  Engine engine_;
};

class FileContender : public OurContender {
 public:
  FileContender(const Stage& stage, const Settings& settings)
      : OurContender{stage},
        feeder_{{}, settings, [&stage](const io::ReadOptions&) { return std::make_unique<MemoryInput>(stage); }} {}

  void split(int /*index*/) override { feeder_.split(feeder_.next().value(), outputs()); }

 private:
  io::Feeder feeder_;
};

class OpenCvContender : public Contender {
 public:
  OpenCvContender(const Stage& stage, std::string_view name)
      : stage_{stage}, subtractor_{make_opencv_subtractor(name)}, mask_{stage.info().format.mask_format()} {}

  void prepare(int index) override { input_ = test::to_bgr(to_frame(stage_.frame(index))); }
  void split(int /*index*/) override { subtractor_->apply(input_, labels_); }

  Frame mask() override {
    cv::compare(labels_, 255, test::as_mat(mask_), cv::CMP_EQ);  // 127 is a shadow
    return stage_.crop(mask_);
  }

  Frame background() override {
    cv::Mat picture;
    subtractor_->getBackgroundImage(picture);
    return stage_.crop(test::to_frame(picture));
  }

 private:
  const Stage& stage_;
  cv::Ptr<cv::BackgroundSubtractor> subtractor_;
  cv::Mat input_;
  cv::Mat labels_;
  Frame mask_;
};

class SegmentationContender : public Contender {
 public:
  explicit SegmentationContender(const Stage& stage)
      : stage_{stage},
        input_{stage.frame(0)},
        feed_{stage.info(), "videoconvert ! segmentation test-mode=true ! appsink name=out sync=false"},
        mask_{stage.info().format.mask_format()} {
    feed_.pipeline().play();
  }

  void prepare(int index) override { input_ = stage_.frame(index); }
  void split(int /*index*/) override {
    feed_.push(input_);
    const gst::SamplePtr sample{
        gst_app_sink_try_pull_sample(GST_APP_SINK(feed_.pipeline().element("out")), 60 * GST_SECOND)};
    if (!sample) throw std::runtime_error("segmentation gave no frame");
    const GstVideoInfo info = gst::parse_caps(gst_sample_get_caps(sample.get()));
    const gst::MappedFrame rgba{gst_sample_get_buffer(sample.get()), info, GST_MAP_READ};
    cv::extractChannel(test::as_mat(gst::video_format(info), rgba.view()), test::as_mat(mask_), 0);
  }
  Frame mask() override { return stage_.crop(mask_); }
  Frame background() override { return {}; }

 private:
  const Stage& stage_;
  io::VideoFrame input_;
  FrameFeed feed_;
  Frame mask_;
};

}  // namespace

std::unique_ptr<Contender> make_contender(std::string_view name, const Stage& stage, const Settings& settings) {
  if (name == "rpca") return std::make_unique<CausalContender>(stage, settings);
  if (name == "split") return std::make_unique<FileContender>(stage, settings);
  if (name == "segmentation") return std::make_unique<SegmentationContender>(stage);
  return std::make_unique<OpenCvContender>(stage, name);
}

Frame make_plate(const Stage& stage, const Settings& settings) {
  PlateMaker maker{stage.info().format, settings};
  MemoryInput input{stage};
  cli::PlateSampler sampler{input, settings.window};
  while (const auto picture = sampler.next()) maker.add(picture->view(), picture->time);
  return stage.crop(maker.finish());
}

cv::Ptr<cv::BackgroundSubtractor> make_opencv_subtractor(std::string_view name) {
  if (name == "mog2") return cv::createBackgroundSubtractorMOG2();
  if (name == "knn") return cv::createBackgroundSubtractorKNN();
  if (name == "cnt") return cv::bgsegm::createBackgroundSubtractorCNT();
  throw std::invalid_argument(fmt::format("there is no contender '{}'", name));
}

}  // namespace rpca::bench
