#include "storage/starting_model.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "rpca/model_file.hpp"

namespace rpca {
namespace {

namespace fs = std::filesystem;

bool is_saved_over(const Settings& settings) {
  return !settings.save_model.empty() && fs::weakly_canonical(fs::absolute(settings.load_model)) ==
                                             fs::weakly_canonical(fs::absolute(settings.save_model));
}

fs::path set_aside(const fs::path& model) {
  const std::string file = fs::is_symlink(model) ? fs::canonical(model) : model;
  fs::path aside = file + ".unused";
  for (int number = 2; fs::exists(fs::symlink_status(aside)); ++number)
    aside = fmt::format("{}.unused-{}", file, number);
  fs::rename(file, aside);
  return aside;
}

}  // namespace

bool has_model_to_load(const Settings& settings) {
  return !settings.load_model.empty() && (fs::exists(settings.load_model) || !is_saved_over(settings));
}

StartingModel load_starting_model(const Settings& settings, const VideoFormat& format) {
  if (!has_model_to_load(settings)) return {};
  try {
    return {load_model(settings.load_model, format)};
  } catch (const std::runtime_error& error) {
    if (!is_saved_over(settings) || !fs::is_regular_file(settings.load_model)) throw;
    return {.warning = fmt::format("{}; it is set aside as {}, and the scene is learned anew", error.what(),
                                   set_aside(settings.load_model).string())};
  }
}

}  // namespace rpca
