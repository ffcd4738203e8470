#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Lets the accuracy benchmark measure what each step is worth. No installed header reaches this.
namespace rpca {

enum class Step : std::uint8_t { kNone, kSolver, kGain, kSteadying, kNoise, kCleanUp, kPainting, kSettling, kRecall };

inline constexpr std::array<std::string_view, 9> kStepNames{"none",     "solver",   "gain",     "steadying", "noise",
                                                            "clean-up", "painting", "settling", "recall"};

/// Set it only while no engine runs.
extern Step left_out_step;

[[nodiscard]] inline bool uses(Step step) { return step != left_out_step; }

}  // namespace rpca
