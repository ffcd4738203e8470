#include "detect/texture.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {
namespace {

constexpr int kLeastTextureSamples = 6;
constexpr float kLeastSquaredSlope = 16;

// A larger region is sampled more thinly.
int sampling_step(int area) {
  constexpr double kSideInSteps = 14;
  return 1 + static_cast<int>(std::sqrt(area) / kSideInSteps);
}

void add_sample(const Patch& patch, cv::Point at, int reach, Texture& texture) {
  const auto slopes = [&](const FrameView& of) {
    return cv::Point{of.row(0, at.y)[at.x + reach] - of.row(0, at.y)[at.x - reach],
                     of.row(0, at.y + reach)[at.x] - of.row(0, at.y - reach)[at.x]};
  };
  const float ratio = patch.light_ratio(at);
  const cv::Point shown = slopes(patch.frame);
  const cv::Point known = slopes(patch.background);
  ++texture.samples;
  texture.shown += static_cast<float>(shown.dot(shown));
  texture.known += ratio * ratio * static_cast<float>(known.dot(known));
  texture.shared += ratio * static_cast<float>(known.dot(shown));
}

}  // namespace

bool Texture::is_telling() const {
  return samples >= kLeastTextureSamples && known > kLeastSquaredSlope * static_cast<float>(samples);
}

std::vector<Texture> compare_textures(const Regions& regions, const Patch& patch, const BitMask& inside) {
  std::vector<Texture> textures(regions.regions().size());
  std::vector<int> steps(textures.size());
  std::ranges::transform(regions.regions(), steps.begin(), sampling_step, &Regions::Region::area);
  // Texture that is too coarse to show between neighbours, as in much HD footage, shows between samples.
  for (const bool coarse : {false, true}) {
    std::vector<Texture> found(textures.size());
    for (const Regions::Run& run : regions.runs()) {
      const int step = steps[run.region];
      if ((coarse && (step == 1 || textures[run.region].is_telling())) || run.y % step != 0) continue;
      const int reach = coarse ? step : 1;
      if (run.y < reach || run.y + reach >= patch.area.height) continue;
      const cv::Point across{reach - 1, 0};
      const cv::Point down{0, reach - 1};
      for (cv::Point at{run.first, run.y}; at.x < run.end; at.x += step) {
        if (!inside.at(at)) continue;
        if (coarse &&
            !(inside.at(at - across) && inside.at(at + across) && inside.at(at - down) && inside.at(at + down)))
          continue;
        add_sample(patch, at, reach, found[run.region]);
      }
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!coarse || found[i].is_telling()) textures[i] = found[i];
    }
  }
  return textures;
}

}  // namespace rpca
