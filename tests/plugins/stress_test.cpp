// Everything at once, from several threads. RPCA_STRESS_SEEDS asks for more rounds than the usual few.

#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <random>
#include <thread>

#include "plugins/caps.hpp"
#include "support/test_pipeline.hpp"

namespace rpca::test {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_{seed} {}

  int below(int end) { return std::uniform_int_distribution{0, end - 1}(random_); }
  const char* pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
  void dawdle() { std::this_thread::sleep_for(std::chrono::microseconds{below(4000)}); }

 private:
  std::mt19937 random_;
};

class Stress {
 public:
  explicit Stress(unsigned seed)
      : split_{seed % 2 == 0},
        pipeline_{std::string{"videotestsrc name=source pattern=ball is-live="} + (seed % 8 >= 6 ? "true" : "false") +
                  " ! capsfilter name=shape caps-change-mode=delayed "
                  "caps=video/x-raw,format=I420,width=64,height=48,framerate=500/1 ! " +
                  (split_ ? "rpcasplit name=e e.mask ! fakesink name=out e.residual ! fakesink"
                          : "rpca name=e ! fakesink name=out")},
        out_{pipeline_.tap("out", false)} {
    pipeline_.set("e", "lookahead", seed % 4 < 2 ? "0" : "0.05");
    pipeline_.set("e", "history", "0.2");
    pipeline_.set_state(GST_STATE_PLAYING);
    {
      const auto meddle = [&](unsigned own_seed, void (Stress::*action)(Dice&)) {
        return std::jthread{[this, own_seed, action](const std::stop_token& stop) {
          for (Dice dice{own_seed}; !stop.stop_requested(); dice.dawdle()) (this->*action)(dice);
        }};
      };
      const std::jthread properties = meddle(seed + 1000, &Stress::change_a_property);
      const std::jthread caps = meddle(seed + 2000, &Stress::change_caps);
      const std::jthread links = meddle(seed + 3000, &Stress::relink);
      Dice dice{seed};
      for (int step = 0; step < 100; ++step, dice.dawdle()) steer(dice);
    }
    expect_it_still_works();
  }

 private:
  void steer(Dice& dice) {
    const std::lock_guard lock{topology_};
    const int choice = dice.below(10);
    if (choice < 6) {
      constexpr std::array kStates{GST_STATE_NULL,    GST_STATE_READY,   GST_STATE_PAUSED,
                                   GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING};
      ASSERT_NE(pipeline_.set_state(kStates[choice]), GST_STATE_CHANGE_FAILURE);
    } else {
      const auto flags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | (choice == 9 ? GST_SEEK_FLAG_ACCURATE : 0));
      gst_element_seek(pipeline_.get(), choice == 8 ? 2 : 1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
                       dice.below(3) * GST_MSECOND, GST_SEEK_TYPE_NONE, 0);
    }
  }

  void change_a_property(Dice& dice) {
    switch (dice.below(7)) {
      case 0:
        return pipeline_.set("e", "sensitivity", dice.pick({"0", "0.5", "1"}));
      case 1:
        return pipeline_.set("e", "freeze", dice.pick({"true", "false", "false"}));
      case 2:
        return pipeline_.set("e", "zones", dice.pick({"", "0,0,0.5,0.5", "0,0,1,1"}));
      case 3:
        return pipeline_.set("e", "window", dice.pick({"2", "8", "32"}));
      case 4:
        return g_signal_emit_by_name(pipeline_["e"], "reset");
      case 5:
        return static_cast<void>(pipeline_.stat("rank"));
      default:
        if (!split_) pipeline_.set("e", "output", gst::kOutputs[dice.below(gst::kOutputs.size())].name);
    }
  }

  void change_caps(Dice& dice) {
    if (dice.below(4) != 0) return;
    pipeline_.set("shape", "caps",
                  std::string{"video/x-raw,format="} + dice.pick({"I420", "YUY2", "RGB", "GRAY16_LE"}) +
                      dice.pick({",width=64,height=48", ",width=33,height=17"}) +
                      dice.pick({",framerate=500/1", ",framerate=300/1"}));
  }

  void relink(Dice& dice) {
    if (!split_) return;
    // A bin cannot take or lose a child in step with a state change that is under way in another thread.
    const std::lock_guard lock{topology_};
    if (extra_ == nullptr) {
      extra_ = pipeline_.add(std::string{dice.pick({"", "capsfilter caps=video/x-raw,format=RGBA ! "})} +
                             "fakesink async=false");
      gst_element_link_pads(pipeline_["e"], "foreground", extra_, "sink");
    } else {
      gst_element_set_locked_state(extra_, TRUE);
      gst_element_set_state(extra_, GST_STATE_NULL);
      gst_bin_remove(GST_BIN(pipeline_.get()), std::exchange(extra_, nullptr));
    }
  }

  void expect_it_still_works() {
    pipeline_.set_state(GST_STATE_PLAYING);
    const int before = out_.count();
    wait_until([&] { return out_.count() > before + 20 || !pipeline_.messages(GST_MESSAGE_ERROR).empty(); });
    gst_element_send_event(pipeline_.get(), gst_event_new_eos());
    EXPECT_EQ(pipeline_.finish(), "");
  }

  bool split_;
  TestPipeline pipeline_;
  const Tap& out_;
  std::mutex topology_;
  GstElement* extra_ = nullptr;
};

TEST(Stress, StatesSeeksCapsLinksAndPropertiesMix) {
  const char* wanted = std::getenv("RPCA_STRESS_SEEDS");
  const unsigned long seeds = wanted != nullptr ? std::stoul(wanted) : 8;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(testing::Message{} << "seed " << seed);
    const Stress stress{seed};
  }
}

}  // namespace
}  // namespace rpca::test
