#include "rpca/options.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <limits>
#include <random>
#include <set>
#include <stdexcept>
#include <string>

#include "options/cgroup.hpp"

namespace rpca {
namespace {

std::string refusal(std::string_view name, std::string_view text) {
  Settings settings;
  try {
    set_option(settings, find_option(name), text);
  } catch (const std::invalid_argument& error) {
    EXPECT_EQ(settings, Settings{});
    return error.what();
  }
  return {};
}

TEST(Options, DefaultsAreValid) { EXPECT_NO_THROW(validate(Settings{})); }

TEST(Options, RefusalsNameTheOptionTheValueAndTheRange) {
  EXPECT_EQ(refusal("window", "1"), "window is '1', but must be a whole number from 2 to 1024");
  EXPECT_EQ(refusal("sensitivity", "1.5"), "sensitivity is '1.5', but must be a number from 0 to 1");
  EXPECT_EQ(refusal("freeze", "maybe"), "freeze is 'maybe', but must be true or false");
  EXPECT_EQ(refusal("method", "svd"),
            "method is 'svd', but must be one of arpca, rpca, rpom, pssv, rpcag, pcps, lrr, wrpca");
  EXPECT_EQ(refusal("local-light", "dim"), "local-light is 'dim', but must be one of auto, on, off");
  EXPECT_EQ(refusal("windows", "1"), "there is no option 'windows'");
  EXPECT_NE(refusal("zones", "0,0,2,1").find("0,0,2,1"), std::string::npos);
}

TEST(Options, TextThatIsNotWhollyANumberIsRefused) {
  for (const char* text : {"", " ", "nan", "inf", "-inf", "0,5", "0.5s", "1e999", "+-0", "0x1"}) {
    EXPECT_NE(refusal("hold", text), "") << text;
  }
  for (const char* text : {"16.5", "1e2", "99999999999999999999"}) EXPECT_NE(refusal("window", text), "") << text;
  for (const char* text : {"+5", ".5", "5.", "1e2"}) EXPECT_EQ(refusal("hold", text), "") << text;
}

TEST(Options, ValidationRefusesNanInEveryNumber) {
  for (const Option& option : options()) {
    if (const auto* number = std::get_if<Number<double>>(&option.kind)) {
      Settings settings;
      settings.*number->member = std::numeric_limits<double>::quiet_NaN();
      EXPECT_THROW(validate(settings), std::invalid_argument) << option.name;
    }
  }
}

TEST(Options, EachRowSetsAFieldOfItsOwnAndReadsItBackExactly) {
  std::mt19937 random{1};
  std::set<std::string_view> names;
  for (const Option& option : options()) {
    EXPECT_TRUE(names.insert(option.name).second) << option.name;
    Settings changed;
    if (const auto* whole = std::get_if<Number<int>>(&option.kind)) changed.*whole->member = whole->max;
    if (const auto* real = std::get_if<Number<double>>(&option.kind)) {
      changed.*real->member = std::uniform_real_distribution{real->min, real->max}(random);
    }
    if (const auto* on = std::get_if<Switch>(&option.kind)) changed.*on->member = !(changed.*on->member);
    if (const auto* text = std::get_if<Text>(&option.kind))
      changed.*text->member = option.name == "regions" ? "0,0 1,0 1,1" : text->check ? "0,0,1,1" : "\"a b\" !";
    if (const auto* choice = std::get_if<MethodChoice>(&option.kind)) changed.*choice->member = Method::kLrr;
    if (const auto* choice = std::get_if<TristateChoice>(&option.kind)) changed.*choice->member = Tristate::kOff;
    if (const auto* choice = std::get_if<PolarityChoice>(&option.kind)) changed.*choice->member = Polarity::kDarker;

    Settings copy;
    set_option(copy, option, option_text(changed, option));
    EXPECT_EQ(copy, changed) << option.name;
    for (const Option& other : options()) {
      EXPECT_EQ(option_text(copy, other) != option_text({}, other), &other == &option)
          << option.name << " " << other.name;
    }
  }
}

TEST(Memory, TheTightestLimitOfAJobAndOfItsParentsCounts) {
  const std::filesystem::path root = std::filesystem::path{testing::TempDir()} / ("cgroup" + std::to_string(getpid()));
  create_directories(root / "batch/job/step");
  std::ofstream{root / "batch/memory.max"} << "9000\n";
  std::ofstream{root / "batch/job/memory.max"} << "4000\n";
  std::ofstream{root / "batch/job/step/memory.max"} << "max\n";
  std::ofstream{root / "in-step"} << "1:cpu:/\n0::/batch/job/step\n";
  std::ofstream{root / "at-top"} << "0::/\n";
  EXPECT_EQ(cgroup_memory(root / "in-step", root), 4000);
  EXPECT_EQ(cgroup_memory(root / "at-top", root / "batch"), 9000);
  EXPECT_EQ(cgroup_memory(root / "at-top", root), SIZE_MAX);
  EXPECT_EQ(cgroup_memory(root / "missing", root), SIZE_MAX);
  remove_all(root);
}

TEST(Memory, ControlGroupsOfVersionOneCountToo) {
  const std::filesystem::path root = std::filesystem::path{testing::TempDir()} / ("cgroup" + std::to_string(getpid()));
  create_directories(root / "memory/batch/job");
  std::ofstream{root / "memory/memory.limit_in_bytes"} << "9000\n";
  std::ofstream{root / "memory/batch/memory.limit_in_bytes"} << "4000\n";
  std::ofstream{root / "memory/batch/job/memory.limit_in_bytes"} << "9223372036854771712\n";
  std::ofstream{root / "hybrid"} << "5:cpu,cpuacct:/\n4:memory:/batch/job\n1:name=systemd:/\n0::/\n";
  std::ofstream{root / "container"} << "4:memory:/docker/1f:2e\n";
  std::ofstream{root / "cpu-only"} << "5:cpu,cpuacct:/batch/job\n";
  EXPECT_EQ(cgroup_memory(root / "hybrid", root), 4000);
  EXPECT_EQ(cgroup_memory(root / "container", root), 9000);
  EXPECT_EQ(cgroup_memory(root / "cpu-only", root), SIZE_MAX);
  remove_all(root);
}

}  // namespace
}  // namespace rpca
