#include "contenders.hpp"

#include <fmt/core.h>
#include <gst/app/gstappsink.h>

#include <opencv2/bgsegm.hpp>

#include "commands/common/feeder.hpp"
#include "commands/plate/sampler.hpp"
#include "pipeline.hpp"
#include "plugins/video.hpp"
#include "rpca/engine.hpp"
#include "rpca/plate.hpp"
#include "support/planes.hpp"

namespace rpca::bench {
namespace {

/// Stands in for the file that `video` came from.
class MemoryInput : public io::Reader {
 public:
  explicit MemoryInput(const Video& video)
      : video_{video},
        facts_{.name = "clip", .repeatable = true, .duration = video.back().time + video.back().duration} {}

  std::optional<io::VideoFrame> next() override {
    if (next_ == video_.size()) return {};
    return video_[next_++];
  }
  void skip_to(double time) override {
    while (next_ + 1 < video_.size() && video_[next_ + 1].time <= time) ++next_;
  }
  [[nodiscard]] const io::InputFacts& facts() const override { return facts_; }

 private:
  const Video& video_;
  io::InputFacts facts_;
  std::size_t next_ = 0;
};

class OurContender : public Contender {
 public:
  explicit OurContender(const VideoFormat& format) : mask_{format.mask_format()}, background_{format} {}

  const Frame& mask() override { return mask_; }
  Frame background() override { return {background_.format(), background_.view()}; }

 protected:
  [[nodiscard]] Outputs outputs() { return {background_.view(), {}, mask_.view(), {}}; }

 private:
  Frame mask_;
  Frame background_;
};

class CausalContender : public OurContender {
 public:
  CausalContender(const Video& video, const Settings& settings)
      : OurContender{video[0].format()}, video_{video}, engine_{video[0].format(), settings} {}

  void split(int index) override { engine_.split(video_[index].view(), video_[index].time, outputs()); }

 private:
  const Video& video_;
  Engine engine_;
};

class FileContender : public OurContender {
 public:
  FileContender(const Video& video, const Settings& settings)
      : OurContender{video[0].format()},
        feeder_{std::make_unique<MemoryInput>(video), [&video] { return std::make_unique<MemoryInput>(video); },
                settings} {}

  void split(int /*index*/) override { feeder_.split(feeder_.next().value(), outputs()); }

 private:
  cli::Feeder feeder_;
};

class OpenCvContender : public Contender {
 public:
  OpenCvContender(const Video& video, std::string_view name)
      : video_{video}, subtractor_{make_opencv_subtractor(name)}, mask_{video[0].format().mask_format()} {}

  void prepare(int index) override { input_ = test::to_bgr(to_frame(video_[index])); }
  void split(int /*index*/) override { subtractor_->apply(input_, labels_); }

  const Frame& mask() override {
    cv::compare(labels_, 255, test::as_mat(mask_), cv::CMP_EQ);  // 127 is a shadow
    return mask_;
  }

  Frame background() override {
    cv::Mat picture;
    subtractor_->getBackgroundImage(picture);
    return test::to_frame(picture);
  }

 private:
  const Video& video_;
  cv::Ptr<cv::BackgroundSubtractor> subtractor_;
  cv::Mat input_;
  cv::Mat labels_;
  Frame mask_;
};

class SegmentationContender : public Contender {
 public:
  explicit SegmentationContender(const Video& video)
      : video_{video},
        feed_{video[0].info(), "videoconvert ! segmentation test-mode=true ! appsink name=out sync=false"},
        mask_{video[0].format().mask_format()} {
    feed_.pipeline().play();
  }

  void split(int index) override {
    feed_.push(video_[index]);
    const gst::SamplePtr sample{
        gst_app_sink_try_pull_sample(GST_APP_SINK(feed_.pipeline().element("out")), 60 * GST_SECOND)};
    if (!sample) throw std::runtime_error("segmentation gave no frame");
    const GstVideoInfo info = gst::parse_caps(gst_sample_get_caps(sample.get()));
    const gst::MappedFrame rgba{gst_sample_get_buffer(sample.get()), info, GST_MAP_READ};
    cv::extractChannel(test::as_mat(gst::video_format(info), rgba.view()), test::as_mat(mask_), 0);
  }
  const Frame& mask() override { return mask_; }
  Frame background() override { return {}; }

 private:
  const Video& video_;
  FrameFeed feed_;
  Frame mask_;
};

}  // namespace

std::unique_ptr<Contender> make_contender(std::string_view name, const Video& video, const Settings& settings) {
  if (name == "rpca") return std::make_unique<CausalContender>(video, settings);
  if (name == "split") return std::make_unique<FileContender>(video, settings);
  if (name == "segmentation") return std::make_unique<SegmentationContender>(video);
  return std::make_unique<OpenCvContender>(video, name);
}

Frame make_plate(const Video& video, const Settings& settings) {
  PlateMaker maker{video[0].format(), settings};
  MemoryInput input{video};
  cli::PlateSampler sampler{input, settings.window};
  while (const auto picture = sampler.next()) maker.add(picture->view(), picture->time);
  return maker.finish();
}

cv::Ptr<cv::BackgroundSubtractor> make_opencv_subtractor(std::string_view name) {
  if (name == "mog2") return cv::createBackgroundSubtractorMOG2();
  if (name == "knn") return cv::createBackgroundSubtractorKNN();
  if (name == "cnt") return cv::bgsegm::createBackgroundSubtractorCNT();
  throw std::invalid_argument(fmt::format("there is no contender '{}'", name));
}

}  // namespace rpca::bench
