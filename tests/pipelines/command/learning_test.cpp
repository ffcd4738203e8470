// How much of a file is decoded before its first frame can be split.

#include <fmt/core.h>

#include "clips.hpp"
#include "io/feed/feeder.hpp"

namespace rpca::test {
namespace {

class FirstLearning : public InFolder {
 protected:
  /// Of a minute at 10 frames a second, which is too much to wait in memory.
  int frames_decoded(const std::string& filter, int frames_per_key) {
    ffmpeg(fmt::format("-f lavfi -i smptebars=s=384x256:r=10:d=60 -vf {} -preset ultrafast -g {} -y bars.mp4", filter,
                       frames_per_key));
    io::Feeder feeder{{.location = "bars.mp4"}, {}};
    int frames = 0;
    feeder.on_learning = [&](double /*share*/) { ++frames; };
    EXPECT_EQ(feeder.next().value().time, 0);
    return frames;
  }
};

TEST_F(FirstLearning, TakesOnlyTheKeyFramesOfAClearScene) { EXPECT_EQ(frames_decoded("null", 20), 11); }

TEST_F(FirstLearning, LooksFurtherWhereKeyFramesAreRare) { EXPECT_EQ(frames_decoded("null", 100), 5); }

TEST_F(FirstLearning, TakesEveryFrameWhereMuchChanges) { EXPECT_EQ(frames_decoded("scroll=h=0.01", 20), 201); }

TEST_F(FirstLearning, TakesEveryFrameWhereKeyFramesAreTooFew) { EXPECT_EQ(frames_decoded("null", 115), 201); }

}  // namespace
}  // namespace rpca::test
