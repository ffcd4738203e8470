#include "detect/texture.hpp"

#include "image/grid.hpp"

namespace rpca {

namespace {

constexpr int kLeastTextureSamples = 6;
constexpr int kLargeArea = 1000;  // cells; such a region is sampled more thinly
constexpr float kLeastSquaredSlope = 10;
constexpr float kSameTexture = 0.55F;  // a squared correlation

}  // namespace

bool Texture::is_telling() const {
  return samples >= kLeastTextureSamples && known > kLeastSquaredSlope * static_cast<float>(samples);
}

bool Texture::is_the_same() const {
  return is_telling() && shared > 0 && shared * shared > kSameTexture * shown * known;
}

std::vector<Texture> compare_textures(const Regions& regions, const Registration& view, const Light& light,
                                      const BitMask& inside) {
  std::vector<Texture> textures(regions.regions().size());
  const cv::Mat1b frame = plane_of(view.grid);
  const cv::Mat1b background = plane_of(light.background);
  const int dark = view.grid.format().full_range ? -4 : 12;
  for (const Regions::Run& run : regions.runs()) {
    const int y = run.y;
    const int step = regions.regions()[run.region].area > kLargeArea ? 4 : 2;
    if (y % step != 1 || y + 1 == frame.rows) continue;
    Texture& texture = textures[run.region];
    for (int x = run.first | 1; x + 1 < run.end; x += step) {
      if (!inside.at({x, y})) continue;
      const auto slopes = [&](const cv::Mat1b& of) {
        return cv::Point{of(y, x + 1) - of(y, x - 1), of(y + 1, x) - of(y - 1, x)};
      };
      const float ratio = static_cast<float>(std::max(frame(y, x) - dark, 1)) /
                          static_cast<float>(std::max(background(y, x) - dark, 1));
      const cv::Point shown = slopes(frame);
      const cv::Point known = slopes(background);
      ++texture.samples;
      texture.shown += static_cast<float>(shown.dot(shown));
      texture.known += ratio * ratio * static_cast<float>(known.dot(known));
      texture.shared += ratio * static_cast<float>(known.dot(shown));
    }
  }
  return textures;
}

}  // namespace rpca
