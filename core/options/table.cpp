#include <array>
#include <tuple>

#include "rpca/format.hpp"
#include "rpca/options.hpp"
#include "rpca/site.hpp"
#include "rpca/zones.hpp"

namespace rpca {
namespace {

constexpr double kHour = 3600;
constexpr double kYear = 365 * 24 * kHour;

constexpr std::array kMethods{
    MethodName{Method::kArpca, "arpca", "Robust PCA that learns which samples are alike"},
    MethodName{Method::kRpca, "rpca", "Robust PCA by principal component pursuit"},
    MethodName{Method::kRpom, "rpom", "Robust PCA with an optimal mean"},
    MethodName{Method::kPssv, "pssv", "Robust PCA on a partial sum of singular values"},
    MethodName{Method::kRpcag, "rpcag", "Robust PCA on a fixed graph of samples"},
    MethodName{Method::kPcps, "pcps", "Principal component pursuit with side information"},
    MethodName{Method::kLrr, "lrr", "Low-rank representation"},
    MethodName{Method::kWrpca, "wrpca", "Weighted robust PCA, for data of any offset and scale"},
};

constexpr ChoiceName named(auto value, std::string_view name, std::string_view help) {
  return {static_cast<int>(value), name, help};
}

constexpr auto kMethodChoices =
    std::apply([](auto... row) { return std::array{named(row.method, row.name, row.help)...}; }, kMethods);

constexpr std::array kPolarities{
    named(Polarity::kBoth, "both", "Any change"),
    named(Polarity::kDarker, "darker", "Only what is darker than the background"),
    named(Polarity::kBrighter, "brighter", "Only what is brighter than the background"),
};

constexpr std::array kTristates{
    named(Tristate::kAuto, "auto", "As suits the video"),
    named(Tristate::kOn, "on", "On for any video"),
    named(Tristate::kOff, "off", "Off for any video"),
};

constexpr std::array kOptions{
    Option{.name = "method",
           .help = "How the window is split into a low-rank and a sparse part.",
           .kind = MethodChoice{&Settings::method},
           .placeholder = "NAME"},
    Option{.name = "window",
           .help = "Frames kept as samples. More keeps slow objects out of the background but costs memory.",
           .kind = Number<int>{&Settings::window, 2, 1024},
           .placeholder = "FRAMES"},
    Option{.name = "history",
           .help = "Seconds that the samples span. Longer sees past crowds; shorter follows a changing scene sooner.",
           .kind = Number<double>{&Settings::history, 0.01, kYear},
           .placeholder = "SECONDS"},
    Option{.name = "lookahead",
           .help = "Seconds by which frames are held back, so that the window also covers their future. "
                   "Costs that much delay, and the memory of the frames held.",
           .kind = Number<double>{&Settings::lookahead, 0, 600},
           .placeholder = "SECONDS"},
    Option{.name = "local-light",
           .help = "Whether light is followed in parts of the frame, as a lamp or a cloud needs. "
                   "Off follows only the whole frame's brightness, so a glow stays in the residual. "
                   "Auto is off for 16-bit grey, which is measurement data, and on otherwise.",
           .kind = TristateChoice{&Settings::local_light},
           .placeholder = "WHEN"},
    Option{.name = "steady",
           .help = "Follow a camera that shakes, rolls, pans or zooms. "
                   "Set to false, it takes frames as they come, for a conveyor or a microscope's stage.",
           .kind = Switch{&Settings::steady},
           .placeholder = ""},
    Option{.name = "sketch-pixels",
           .help = "Pixels that the solver sees; the rest are fitted to its result. "
                   "0 solves on every pixel, as the papers do, which is far slower.",
           .kind = Number<int>{&Settings::sketch_pixels, 0, static_cast<int>(kMaxPixels)},
           .placeholder = "PIXELS"},
    Option{.name = "threads",
           .help = "Most threads to work with; 0 uses all cores. A file gives the same frames with any number.",
           .kind = Number<int>{&Settings::threads, 0, 1024},
           .placeholder = "COUNT"},
    Option{.name = "freeze",
           .help = "Stop learning, and keep the model as it is.",
           .kind = Switch{&Settings::freeze},
           .placeholder = "",
           .adjustable = true},

    Option{.name = "sensitivity",
           .help = "Higher finds fainter objects, and more noise.",
           .kind = Number<double>{&Settings::sensitivity, 0, 1},
           .placeholder = "LEVEL",
           .group = OptionGroup::kMask,
           .adjustable = true},
    Option{.name = "hold",
           .help = "Seconds that a stopped object stays foreground before it becomes background.",
           .kind = Number<double>{&Settings::hold, 0, kYear},
           .placeholder = "SECONDS",
           .group = OptionGroup::kMask,
           .adjustable = true},
    Option{.name = "shadows",
           .help = "Count cast shadows as foreground.",
           .kind = Switch{&Settings::shadows},
           .placeholder = "",
           .group = OptionGroup::kMask,
           .adjustable = true},
    Option{.name = "polarity",
           .help = "Keep only what is darker than the background, such as animals on a light floor, or only what is "
                   "brighter, such as fluorescence. It holds for mask, foreground, tracks and events.",
           .kind = PolarityChoice{&Settings::polarity},
           .placeholder = "SIDE",
           .group = OptionGroup::kMask,
           .adjustable = true},
    Option{.name = "zones",
           .help = "Rectangles to ignore, each as x,y,width,height in shares of the frame from its top left, "
                   "with semicolons between them: 0,0,1,0.1;0.8,0.5,0.2,0.5",
           .kind = Text{&Settings::zones, [](std::string_view text) { static_cast<void>(parse_zones(text)); }},
           .placeholder = "RECTANGLES",
           .group = OptionGroup::kMask,
           .adjustable = true},
    Option{.name = "zones-picture",
           .help = "A picture of any size that is white where the frame is to be ignored and black elsewhere.",
           .kind = Text{&Settings::zones_picture},
           .placeholder = "FILE",
           .group = OptionGroup::kMask,
           .adjustable = true},

    Option{.name = "min-area",
           .help = "Share of the frame that an object must cover to get a box and to count as motion.",
           .kind = Number<double>{&Settings::min_area, 0, 1},
           .placeholder = "SHARE",
           .group = OptionGroup::kEvents,
           .adjustable = true},
    Option{.name = "max-area",
           .help = "Share of the frame above which an object gets no box and does not count as motion.",
           .kind = Number<double>{&Settings::max_area, 0, 1},
           .placeholder = "SHARE",
           .group = OptionGroup::kEvents,
           .adjustable = true},
    Option{.name = "min-duration",
           .help = "Seconds for which an object must have been followed before it raises events.",
           .kind = Number<double>{&Settings::min_duration, 0, kHour},
           .placeholder = "SECONDS",
           .group = OptionGroup::kEvents,
           .adjustable = true},
    Option{.name = "quiet-time",
           .help = "Seconds without motion that end an event, and of rest after which an object has stopped.",
           .kind = Number<double>{&Settings::quiet_time, 0, kHour},
           .placeholder = "SECONDS",
           .group = OptionGroup::kEvents,
           .adjustable = true},
    Option{.name = "regions",
           .help = "Named polygons; if there are any, only objects in them raise events. Corners are x,y in shares of "
                   "the frame from its top left: door: 0,0 0.3,0 0.3,1 0,1; lawn: 0.4,0.6 1,0.5 1,1",
           .kind = Text{&Settings::regions, [](std::string_view text) { static_cast<void>(parse_regions(text)); }},
           .placeholder = "POLYGONS",
           .group = OptionGroup::kEvents,
           .adjustable = true},
    Option{.name = "lines",
           .help = "Named lines whose crossing is an event. Ends are x,y in shares of the frame from its top left: "
                   "gate: 0.5,0.2 0.5,0.9; road: 0,0.7 1,0.7",
           .kind = Text{&Settings::lines, [](std::string_view text) { static_cast<void>(parse_lines(text)); }},
           .placeholder = "LINES",
           .group = OptionGroup::kEvents,
           .adjustable = true},

    Option{.name = "load-model",
           .help = "Start from this saved model, with no warm-up. It need not exist yet if save-model names it too.",
           .kind = Text{&Settings::load_model},
           .placeholder = "FILE",
           .group = OptionGroup::kStorage},
    Option{.name = "save-model",
           .help = "Save what was learned to this file when the stream ends or is stopped.",
           .kind = Text{&Settings::save_model},
           .placeholder = "FILE",
           .group = OptionGroup::kStorage},
    Option{.name = "save-interval",
           .help = "Seconds between further saves while the stream runs, against a power cut; 0 makes none.",
           .kind = Number<double>{&Settings::save_interval, 0, kYear},
           .placeholder = "SECONDS",
           .group = OptionGroup::kStorage},
    Option{.name = "empty-scene",
           .help = "Start from this picture of the scene with nobody in it, unless a model is loaded.",
           .kind = Text{&Settings::empty_scene},
           .placeholder = "FILE",
           .group = OptionGroup::kStorage},
};

}  // namespace

std::span<const Option> options() { return kOptions; }

std::span<const MethodName> methods() { return kMethods; }

std::span<const ChoiceName> choices(const Option& option) {
  if (std::holds_alternative<MethodChoice>(option.kind)) return kMethodChoices;
  if (std::holds_alternative<TristateChoice>(option.kind)) return kTristates;
  if (std::holds_alternative<PolarityChoice>(option.kind)) return kPolarities;
  return {};
}

std::string_view group_title(OptionGroup group) {
  constexpr std::array<std::string_view, 4> kTitles{"Model", "Mask", "Events", "Saving and loading"};
  return kTitles.at(static_cast<std::size_t>(group));
}

}  // namespace rpca
