#pragma once

#include <gst/gst.h>

#include <array>
#include <cstdint>

#include "plugins/handles.hpp"

// How each output's caps follow from the input's, and back.
namespace rpca::gst {

enum class Output : std::uint8_t { kBackground, kForeground, kMask, kResidual, kOriginal };

struct OutputName {
  Output output;
  const char* name;
  const char* help;
};

inline constexpr std::array kOutputs{
    OutputName{Output::kBackground, "background", "The scene without what moves, following the light"},
    OutputName{Output::kForeground, "foreground", "The input where the mask is set, black or transparent elsewhere"},
    OutputName{Output::kMask, "mask", "White where there is foreground, black elsewhere"},
    OutputName{Output::kResidual, "residual", "The input minus the background, with mid-grey as zero"},
    OutputName{Output::kOriginal, "original", "The input, in step with the other outputs"},
};

/// All that `output` can be when the input is one of `inputs`, best first.
[[nodiscard]] CapsPtr output_caps(Output output, GstCaps* inputs);

/// The inputs from which `output` can be made into one of `wanted`, best first.
[[nodiscard]] CapsPtr input_caps(Output output, GstCaps* wanted);

struct Choice {
  CapsPtr caps;
  bool transparent = false;  ///< a foreground with real alpha
};

/// The caps for `output`, given the fixed `input` and what downstream takes. If nothing fits, they are the output's
/// plain caps: downstream then refuses them as usual, and the pad's events stay in order.
[[nodiscard]] Choice choose_caps(Output output, GstCaps* input, GstCaps* wanted);

/// What is in both, in the order of `first`. A null `first` stands for anything, as a query's filter does.
[[nodiscard]] CapsPtr intersect(GstCaps* first, GstCaps* second);

}  // namespace rpca::gst
