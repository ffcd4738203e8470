#include "plugins/scene.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <limits>
#include <system_error>
#include <utility>

#include "plugins/picture.hpp"
#include "plugins/video.hpp"
#include "rpca/model_file.hpp"
#include "rpca/options.hpp"
#include "rpca/zones.hpp"

namespace rpca::gst {
namespace {

namespace fs = std::filesystem;

/// A service names one file for both, and that file does not exist before its first run.
bool has_model_to_load(const Settings& settings) {
  if (settings.load_model.empty()) return false;
  return settings.save_model.empty() || fs::exists(settings.load_model) ||
         fs::weakly_canonical(fs::absolute(settings.load_model)) !=
             fs::weakly_canonical(fs::absolute(settings.save_model));
}

void require_access(const fs::path& path, int mode, std::string_view purpose, const std::string& name) {
  if (access(path.c_str(), mode) == 0) return;
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(), fmt::format("cannot {} {}", purpose, name)};
}

Settings checked(const Settings& settings) {
  check_settings(settings);
  return settings;
}

}  // namespace

void check_settings(const Settings& settings) {
  validate(settings);
  for (const std::string* picture : {&settings.zones_picture, &settings.empty_scene}) {
    if (!picture->empty()) require_access(*picture, R_OK, "read the picture", *picture);
  }
  if (has_model_to_load(settings)) require_access(settings.load_model, R_OK, "read the model", settings.load_model);
  if (!settings.save_model.empty()) {
    require_access(fs::absolute(settings.save_model).parent_path() / ".", W_OK, "write the model", settings.save_model);
  }
}

Scene::Scene(const GstVideoInfo& info, const Settings& settings, Pacing pacing)
    : settings_{checked(settings)},
      engine_{video_format(info), settings, pacing},
      last_time_{std::numeric_limits<double>::quiet_NaN()} {
  apply_zones(settings);
}

void Scene::restore(const GstVideoInfo& info) {
  if (has_model_to_load(settings_)) {
    engine_.restore(load_model(settings_.load_model, engine_.format()));
    restored_ = true;
  } else if (!settings_.empty_scene.empty()) {
    Snapshot snapshot{engine_.format(), {}};
    snapshot.samples.push_back({0, load_picture(settings_.empty_scene, info)});
    engine_.restore(snapshot);
    restored_ = true;
  }
}

void Scene::apply_zones(const Settings& settings) {
  const VideoFormat& format = engine_.format();
  Frame picture;
  if (!settings.zones_picture.empty()) {
    GstVideoInfo grey;
    gst_video_info_set_format(&grey, GST_VIDEO_FORMAT_GRAY8, format.width, format.height);
    picture = load_picture(settings.zones_picture, grey);
  }
  engine_.ignore(draw_zones(parse_zones(settings.zones), picture, format));
}

void Scene::adjust(const Settings& settings) {
  const bool new_zones = settings.zones != settings_.zones || settings.zones_picture != settings_.zones_picture;
  for (const Option& option : options()) {
    if (!option.adjustable) continue;
    std::visit([&](const auto& kind) { settings_.*kind.member = settings.*kind.member; }, option.kind);
  }
  // The engine checks all that it is given, and bad zones must not hold up the rest.
  Settings without_zones = settings_;
  without_zones.zones.clear();
  engine_.adjust(without_zones);
  if (new_zones) apply_zones(settings);
}

Scene::Result Scene::split(ConstFrameView frame, double time, const Outputs& outputs) {
  const FrameReport& report = engine_.split(frame, time, outputs);
  return {report, tracker_.update(report, time, settings_), save_if_due(time)};
}

std::string Scene::save_if_due(double time) {
  if (settings_.save_model.empty() || settings_.save_interval == 0) return {};
  if (const double step = time - std::exchange(last_time_, time); step > 0) unsaved_seconds_ += step;
  if (!periodic_save_.valid()) {
    if (unsaved_seconds_ >= settings_.save_interval) periodic_save_ = save();
  } else if (periodic_save_.wait_for(std::chrono::seconds{0}) == std::future_status::ready) {
    try {
      std::exchange(periodic_save_, {}).get();
    } catch (const std::exception& error) {
      return error.what();
    }
  }
  return {};
}

std::shared_future<void> Scene::save() {
  unsaved_seconds_ = 0;
  // The task takes its arguments by value, so that the window's copy is freed when it ends and not with the future.
  const auto write = [](std::shared_future<void> earlier, Snapshot snapshot, const std::string& path) {
    if (earlier.valid()) earlier.wait();
    if (!snapshot.samples.empty()) save_model(snapshot, path);
  };
  last_save_ = std::async(std::launch::async, write, last_save_,
                          settings_.save_model.empty() ? Snapshot{} : engine_.snapshot(), settings_.save_model);
  return last_save_;
}

}  // namespace rpca::gst
