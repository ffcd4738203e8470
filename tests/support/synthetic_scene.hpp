#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "rpca/frame.hpp"

/// Seeded footage whose truth is known. Places and sizes are shares of the frame, times are seconds, and levels are
/// full-range 8-bit grey levels, so one script gives the same scene at any size, frame rate and pixel format.
namespace rpca::test {

inline constexpr double kForever = std::numeric_limits<double>::infinity();

struct Period {
  double from = 0;
  double until = kForever;

  [[nodiscard]] bool contains(double time) const { return from <= time && time < until; }
};

struct Waypoint {
  double time = 0;
  double x = 0.5;
  double y = 0.5;
};

/// An object. Its centre goes straight from waypoint to waypoint, and rests before the first and after the last.
struct Actor {
  std::vector<Waypoint> path{Waypoint{}};
  double width = 0.12;
  double height = 0.3;
  double contrast = 75;  ///< over the scene's mean level of 120; negative is darker
  double texture = 10;   ///< standard deviation of its pattern; 0 is flat
  double colour = 25;    ///< distance from grey; its hue comes from the seed
  bool round = false;
  double shadow = 0;  ///< the share of the light that its cast shadow takes away
  Period present{};
};

/// `look`, going from beyond the left edge to beyond the right one.
[[nodiscard]] Actor crossing(double from, double until, double y = 0.5, Actor look = {});

/// Multiplies the light. It goes from 1 to `gain` during `rise` (a switch if that has no length) and stays there.
struct Light {
  Period rise{0, 0};
  double gain = 1;
  double radius = kForever;  ///< of a soft patch, such as a lamp's or a cloud's
  std::vector<Waypoint> path{Waypoint{}};
};

/// The camera turns at `time` and stays so.
struct Pan {
  double time = 0;
  double x = 0;
  double y = 0;
};

struct Script {
  int width = 160;
  int height = 120;
  std::string_view pixel = "I420";
  bool full_range = false;
  double fps = 25;
  std::uint32_t seed = 1;
  double noise = 2;  ///< standard deviation of the sensor's noise
  std::vector<Actor> actors{};
  std::vector<Light> lights{};
  Period infrared{kForever};  ///< grey, and surfaces reflect differently
  double water = 0;           ///< amplitude of the waves in the lower half of the frame
  int raindrops = 0;          ///< streaks in each frame
  double shake = 0;           ///< largest shift of the camera
  double roll = 0;            ///< largest rotation of the camera, in degrees
  std::vector<Pan> pans{};
  std::vector<double> cuts{};     ///< times from which another scene is shown
  std::vector<double> flashes{};  ///< times of single overexposed frames
  std::vector<double> damage{};   ///< times of single frames whose lower part is blocks of garbage
};

/// Renders a script. Frames may be asked for in any order and from any thread.
///
///     const SyntheticScene scene{{.actors = {crossing(2, 6)}, .lights = {{.rise = {3, 3}, .gain = 0.6}}}};
///     for (int i = 0; i < scene.index(8); ++i) engine.split(scene.frame(i).view(), scene.time(i), outputs);
class SyntheticScene {
 public:
  explicit SyntheticScene(const Script& script);

  [[nodiscard]] const VideoFormat& format() const;
  [[nodiscard]] double time(int index) const;
  /// Of the frame nearest to `time`.
  [[nodiscard]] int index(double time) const;

  [[nodiscard]] Frame frame(int index) const;
  /// The frame in its light and camera position, without actors, shadows, waves, rain, noise, flash and damage.
  [[nodiscard]] Frame background(int index) const;
  /// GRAY8, 255 on actors.
  [[nodiscard]] Frame mask(int index) const;
  /// GRAY8, 255 on the cast shadows that no actor covers.
  [[nodiscard]] Frame shadows(int index) const;

 private:
  class Renderer;
  std::shared_ptr<const Renderer> renderer_;
};

}  // namespace rpca::test
