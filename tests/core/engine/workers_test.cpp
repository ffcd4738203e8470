#include "parallel/workers.hpp"

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>

#include <cfenv>
#include <limits>
#include <opencv2/core/utility.hpp>
#include <stdexcept>
#include <tuple>

#include "core/engine/playback.hpp"

namespace rpca::test {
namespace {

TEST(Workers, WhatAJobThrowsComesBackOnceToTheThreadThatWaits) {
  for (const Pacing pacing : {Pacing::kFile, Pacing::kLive}) {
    for (const int threads : {1, 2}) {
      Workers workers{threads, pacing};
      workers.start_job([](const std::stop_token&) { throw std::length_error("too long"); });
      EXPECT_THROW(workers.finish_job(), std::length_error);
      bool ran = false;
      workers.start_job([&](const std::stop_token&) { ran = true; });
      workers.finish_job();
      EXPECT_TRUE(ran);
    }
  }
}

TEST(Workers, AnEngineChangesNothingProcessWide) {
  const auto process = [] {
    volatile float smallest = std::numeric_limits<float>::min();
    const bool keeps_denormals = smallest / 2 > 0;
    return std::tuple{tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
                      cv::getNumThreads(), std::fegetround(), keeps_denormals};
  };
  const auto before = process();
  const SyntheticScene scene{{.actors = {crossing(0, 2)}}};
  Engine engine{scene.format(), {.threads = 1}};
  for (int i = 0; i < 25; ++i) engine.split(scene.frame(i).view(), scene.time(i), {});
  ASSERT_GT(engine.stats().solves, 0);
  EXPECT_EQ(process(), before);
}

}  // namespace
}  // namespace rpca::test
