#include "support/synthetic_scene.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "support/planes.hpp"

namespace rpca::test {
namespace {

constexpr double kMeanLevel = 120;

/// Keeps the random streams of a scene apart, so that adding rain, say, leaves the shake as it was.
enum class Stream : std::uint8_t { kSet, kActor, kWater, kShake, kRain, kDamage, kNoise };

cv::RNG random_for(std::uint32_t seed, Stream stream, int index) {
  // The finaliser of SplitMix64: OpenCV's generator gives like values for like seeds.
  std::uint64_t state = (std::uint64_t{seed} << 32) + (static_cast<std::uint64_t>(stream) << 28) + index;
  state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
  return {state ^ (state >> 31)};
}

/// A smooth random pattern with `cells` features across and down.
cv::Mat1f pattern(cv::Size size, cv::Size cells, double deviation, cv::RNG& random) {
  cv::Mat1f coarse(cells);
  random.fill(coarse, cv::RNG::UNIFORM, -2 * deviation, 2 * deviation);
  cv::Mat1f result;
  cv::resize(coarse, result, size, 0, 0, size.width < cells.width ? cv::INTER_AREA : cv::INTER_CUBIC);
  return result;
}

cv::Point2d position(const std::vector<Waypoint>& path, double time) {
  const auto next = std::ranges::upper_bound(path, time, {}, &Waypoint::time);
  if (next == path.begin()) return {next->x, next->y};
  const Waypoint& last = *std::prev(next);
  if (next == path.end()) return {last.x, last.y};
  const double share = (time - last.time) / (next->time - last.time);
  return {std::lerp(last.x, next->x, share), std::lerp(last.y, next->y, share)};
}

/// A bell curve over 0..1, sampled at `length` pixel centres.
std::vector<float> bell(int length, double centre, double radius) {
  std::vector<float> values(length);
  for (int i = 0; i < length; ++i) values[i] = std::exp(-std::pow(((i + 0.5) / length - centre) / radius, 2));
  return values;
}

struct Set {
  Planes colour;
  cv::Mat1f infrared_gain;
};

Set make_set(cv::Size size, cv::RNG random) {
  Set set;
  for (cv::Mat1f& plane : set.colour) plane = pattern(size, {6, 5}, 8, random);
  set.colour[0] += kMeanLevel;
  set.infrared_gain = pattern(size, {5, 4}, 0.08, random) + 0.8;
  for (int panel = 0; panel < 24; ++panel) {
    const auto draw = [&](int length, double low, double high) { return cvRound(length * random.uniform(low, high)); };
    const cv::Rect box = cv::Rect{draw(size.width, -0.1, 1), draw(size.height, -0.1, 1), draw(size.width, 0.04, 0.25),
                                  draw(size.height, 0.04, 0.25)} &
                         cv::Rect{{}, size};
    const cv::Vec4d paint{random.uniform(-24., 24.), random.uniform(-15., 15.), random.uniform(-15., 15.),
                          random.uniform(0.6, 1.1)};
    if (box.empty()) continue;
    for (int i = 0; i < 3; ++i) set.colour[i](box) = paint[i] + (i == 0 ? kMeanLevel : 0);
    set.infrared_gain(box) = paint[3];
  }
  set.colour[0] += pattern(size, {32, 24}, 6, random);
  set.colour[0] += pattern(size, {100, 75}, 6, random);
  return set;
}

struct Sprite {
  Planes colour;
  cv::Mat1b shape;
};

Sprite make_sprite(const Actor& actor, cv::Size frame, cv::RNG random) {
  const cv::Size size{std::max(1, cvRound(actor.width * frame.width)),
                      std::max(1, cvRound(actor.height * frame.height))};
  const double hue = random.uniform(0., 2 * CV_PI);
  Sprite sprite{{pattern(size, {2 + cvRound(50 * actor.width), 2 + cvRound(40 * actor.height)}, actor.texture, random),
                 cv::Mat1f(size, actor.colour * std::cos(hue)), cv::Mat1f(size, actor.colour * std::sin(hue))},
                cv::Mat1b(size, actor.round ? 0 : 255)};
  sprite.colour[0] += kMeanLevel + actor.contrast;
  if (actor.round) {
    cv::ellipse(sprite.shape, {cv::Point2f(size.width - 1, size.height - 1) / 2, size, 0}, 255, cv::FILLED);
  }
  return sprite;
}

/// The part of a sprite that is in view, in the frame's coordinates and in its own.
struct Placement {
  const Actor* actor;
  const Sprite* sprite;
  cv::Rect in_frame;
  cv::Rect in_sprite;

  [[nodiscard]] cv::Mat1b shape() const { return sprite->shape(in_sprite); }
};

enum class Layer : std::uint8_t { kActors, kShadows };

}  // namespace

class SyntheticScene::Renderer {
 public:
  explicit Renderer(const Script& script)
      : script_{script},
        format_{&pixel_format(script.pixel), script.width, script.height, script.full_range},
        size_{script.width, script.height} {
    validate(format_);
    for (std::size_t i = 0; i <= script.cuts.size(); ++i) sets_.push_back(make_set(size_, random(Stream::kSet, i)));
    for (const Actor& actor : script.actors) {
      sprites_.push_back(make_sprite(actor, size_, random(Stream::kActor, sprites_.size())));
    }
    for (int i = 0; script.water > 0 && i < 4; ++i) {
      cv::RNG waves = random(Stream::kWater, i);
      waves_.push_back(pattern({size_.width, (size_.height + 1) / 2}, {24, 30}, script.water / 2, waves));
    }
  }

  [[nodiscard]] const VideoFormat& format() const { return format_; }
  [[nodiscard]] double time(int index) const { return index / script_.fps; }
  [[nodiscard]] int index(double time) const { return cvRound(time * script_.fps); }

  [[nodiscard]] Frame frame(int index) const {
    Planes planes = empty_set(index);
    add_waves(planes[0], index);
    add_actors(planes, index);
    film(planes, index);
    add_rain(planes[0], index);
    if (happens(script_.flashes, index)) planes[0] = planes[0] * 1.5 + 60;
    cv::RNG noise = random(Stream::kNoise, index);
    add_sensor_noise(planes, script_.noise, noise);
    if (happens(script_.damage, index)) add_damage(planes, index);
    return pack(planes, format_);
  }

  [[nodiscard]] Frame background(int index) const {
    Planes planes = empty_set(index);
    film(planes, index);
    return pack(planes, format_);
  }

  [[nodiscard]] Frame truth(Layer layer, int index) const {
    cv::Mat1b covered(size_, 0);
    for (const Placement& place : placements(layer, index)) covered(place.in_frame).setTo(255, place.shape());
    if (layer == Layer::kShadows) {
      for (const Placement& place : placements(Layer::kActors, index)) covered(place.in_frame).setTo(0, place.shape());
    }
    aim(covered, index, cv::INTER_NEAREST);
    return to_frame(covered);
  }

 private:
  [[nodiscard]] cv::RNG random(Stream stream, int index) const { return random_for(script_.seed, stream, index); }

  [[nodiscard]] bool happens(const std::vector<double>& times, int at) const {
    return std::ranges::any_of(times, [&](double time) { return index(time) == at; });
  }

  [[nodiscard]] const Set& set(int index) const {
    return sets_[std::ranges::count_if(script_.cuts, [&](double cut) { return cut <= time(index); })];
  }

  [[nodiscard]] Planes empty_set(int index) const {
    const Planes& colour = set(index).colour;
    Planes planes{colour[0].clone(), colour[1].clone(), colour[2].clone()};
    if (script_.infrared.contains(time(index))) cv::multiply(planes[0], set(index).infrared_gain, planes[0]);
    return planes;
  }

  [[nodiscard]] std::vector<Placement> placements(Layer layer, int index) const {
    std::vector<Placement> places;
    for (std::size_t i = 0; i < sprites_.size(); ++i) {
      const Actor& actor = script_.actors[i];
      if (!actor.present.contains(time(index)) || (layer == Layer::kShadows && actor.shadow == 0)) continue;
      cv::Point2d corner = position(actor.path, time(index)) - cv::Point2d{actor.width, actor.height} / 2;
      if (layer == Layer::kShadows) corner += cv::Point2d{0.8 * actor.width, 0.3 * actor.height};
      const cv::Point origin{cvRound(corner.x * size_.width), cvRound(corner.y * size_.height)};
      const cv::Rect visible = cv::Rect{origin, sprites_[i].shape.size()} & cv::Rect{{}, size_};
      if (!visible.empty()) places.push_back({&actor, &sprites_[i], visible, visible - origin});
    }
    return places;
  }

  void add_waves(cv::Mat1f& luma, int index) const {
    for (int i = 0; i < std::ssize(waves_); ++i) {
      for (int y = 0; y < waves_[i].rows; ++y) {
        // Unrelated frequencies that change down the frame, so that the surface never repeats and has no low rank.
        const double frequency = std::sqrt(11. + 17 * i) * (1 + std::floor(30. * y / waves_[i].rows) / 30);
        cv::Mat1f water = luma.row(size_.height / 2 + y);
        cv::scaleAdd(waves_[i].row(y), std::sin(frequency * time(index) + 2 * i), water, water);
      }
    }
  }

  void add_actors(Planes& planes, int index) const {
    for (const Placement& place : placements(Layer::kShadows, index)) {
      for (cv::Mat1f& plane : planes) {
        cv::Mat1f{plane(place.in_frame) * (1 - place.actor->shadow)}.copyTo(plane(place.in_frame), place.shape());
      }
    }
    for (const Placement& place : placements(Layer::kActors, index)) {
      for (int i = 0; i < 3; ++i) {
        place.sprite->colour[i](place.in_sprite).copyTo(planes[i](place.in_frame), place.shape());
      }
    }
  }

  /// Lights the scene and points the camera at it.
  void film(Planes& planes, int index) const {
    if (script_.infrared.contains(time(index))) {
      planes[1] = 0.F;
      planes[2] = 0.F;
    }
    for (cv::Mat1f& plane : planes) {
      for (const Light& light : script_.lights) shine(light, plane, time(index));
      aim(plane, index, cv::INTER_LINEAR);
    }
  }

  void shine(const Light& light, cv::Mat1f& plane, double time) const {
    if (time < light.rise.from) return;
    const double risen =
        light.rise.contains(time) ? (time - light.rise.from) / (light.rise.until - light.rise.from) : 1;
    const cv::Point2d centre = position(light.path, time);
    const std::vector<float> across = bell(size_.width, centre.x, light.radius);
    const std::vector<float> down = bell(size_.height, centre.y, light.radius);
    for (int y = 0; y < size_.height; ++y) {
      const float change = (light.gain - 1) * risen * down[y];
      float* row = plane[y];
      for (int x = 0; x < size_.width; ++x) row[x] *= 1 + change * across[x];
    }
  }

  void aim(cv::Mat& plane, int index, cv::InterpolationFlags interpolation) const {
    cv::RNG jolt = random(Stream::kShake, index);
    cv::Point2d shift{script_.shake * jolt.uniform(-1., 1.), script_.shake * jolt.uniform(-1., 1.)};
    for (const Pan& pan : script_.pans) {
      if (pan.time <= time(index)) shift += cv::Point2d{pan.x, pan.y};
    }
    if (shift == cv::Point2d{} && script_.roll == 0) return;
    cv::Matx23d motion = cv::getRotationMatrix2D_(cv::Point2f(size_) / 2, script_.roll * jolt.uniform(-1., 1.), 1);
    motion(0, 2) += shift.x * size_.width;
    motion(1, 2) += shift.y * size_.height;
    cv::warpAffine(plane.clone(), plane, motion, size_, interpolation, cv::BORDER_REFLECT);
  }

  void add_rain(cv::Mat1f& luma, int index) const {
    cv::RNG drops = random(Stream::kRain, index);
    for (int i = 0; i < script_.raindrops; ++i) {
      const cv::Rect streak{drops.uniform(0, size_.width), drops.uniform(0, size_.height), 1 + size_.width / 400,
                            1 + size_.height / 25};
      luma(streak & cv::Rect{{}, size_}) += drops.uniform(15., 45.);
    }
  }

  void add_damage(Planes& planes, int index) const {
    cv::RNG garbage = random(Stream::kDamage, index);
    for (int i = 0; i < 3; ++i) {
      cv::Mat1f blocks(10, 20);
      garbage.fill(blocks, cv::RNG::UNIFORM, i == 0 ? 0 : -100, i == 0 ? 255 : 100);
      cv::Mat1f lost = planes[i].rowRange(size_.height / 3, size_.height);
      cv::resize(blocks, lost, lost.size(), 0, 0, cv::INTER_NEAREST);
    }
  }

  Script script_;
  VideoFormat format_;
  cv::Size size_;
  std::vector<Set> sets_;
  std::vector<Sprite> sprites_;
  std::vector<cv::Mat1f> waves_;
};

Actor crossing(double from, double until, double y, Actor look) {
  look.path = {{from, -look.width / 2, y}, {until, 1 + look.width / 2, y}};
  look.present = {from, until};
  return look;
}

SyntheticScene::SyntheticScene(const Script& script) : renderer_{std::make_shared<Renderer>(script)} {}

const VideoFormat& SyntheticScene::format() const { return renderer_->format(); }
double SyntheticScene::time(int index) const { return renderer_->time(index); }
int SyntheticScene::index(double time) const { return renderer_->index(time); }
Frame SyntheticScene::frame(int index) const { return renderer_->frame(index); }
Frame SyntheticScene::background(int index) const { return renderer_->background(index); }
Frame SyntheticScene::mask(int index) const { return renderer_->truth(Layer::kActors, index); }
Frame SyntheticScene::shadows(int index) const { return renderer_->truth(Layer::kShadows, index); }

}  // namespace rpca::test
