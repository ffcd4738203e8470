#include "objects/looks.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {
namespace {

constexpr int kLooksSamples = 32;
constexpr std::size_t kOutlineRuns = 8;
// In levels.
constexpr int kDarker = 6;
constexpr int kRecoloured = 14;
constexpr float kFlatSlope = 4;
constexpr float kPrintSlope = 25;

// 0 at `from` and 1 at `to`.
float ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.0F, 1.0F); }

cv::Point2f slope_at(const Patch& patch, const FrameView& of, cv::Point quad) {
  const std::uint8_t* row = of.row(0, quad.y) + quad.x;
  const int above = of.row(0, std::max(quad.y - 1, 0))[quad.x];
  const int below = of.row(0, std::min(quad.y + 1, patch.area.height - 1))[quad.x];
  return cv::Point{row[1] - row[-1], below - above};
}

int difference_at(const Patch& patch, int plane, cv::Point quad) {
  return patch.frame.row(plane, quad.y)[quad.x] - patch.background.row(plane, quad.y)[quad.x];
}

// White light and snow take colour away, which is not counted.
int new_colour_at(const Patch& patch, cv::Point quad) {
  constexpr int kGrey = 128;
  int levels = 0;
  for (const int plane : {1, 2}) {
    const int shown = patch.frame.row(plane, quad.y)[quad.x];
    const int known = patch.background.row(plane, quad.y)[quad.x];
    levels += std::abs(shown - std::clamp(shown, std::min(known, kGrey), std::max(known, kGrey)));
  }
  return levels;
}

// The mean of the steepest change that lies within a quad of the outline.
float outline_slope(const Piece& piece) {
  const Patch& patch = *piece.patch;
  float sum = 0;
  float count = 0;
  const auto cross = [&](cv::Point edge, cv::Point inward) {
    float steepest = 0;
    for (const cv::Point quad : {edge, edge + inward, edge + 2 * inward}) {
      if (!cv::Rect{{}, patch.area.size()}.contains(quad)) break;
      const cv::Point2f slope = slope_at(patch, patch.frame, quad) - slope_at(patch, patch.background, quad);
      steepest = std::max(steepest, slope.dot(slope));
    }
    sum += std::sqrt(steepest);
    ++count;
  };
  const std::size_t step = (piece.runs.size() + kOutlineRuns - 1) / kOutlineRuns;
  for (std::size_t i = step / 2; i < piece.runs.size(); i += step) {
    const Regions::Run& run = piece.runs[i];
    cross({run.first, run.y}, {1, 0});
    cross({run.end - 1, run.y}, {-1, 0});
  }
  const auto middle = [](const Regions::Run& run) { return cv::Point{(run.first + run.end) / 2, run.y}; };
  cross(middle(piece.runs.front()), {0, 1});
  cross(middle(piece.runs.back()), {0, -1});
  return sum / count;
}

}  // namespace

Looks::Looks(const Piece& piece) {
  const Patch& patch = *piece.patch;
  float samples = 0;
  float contrast = 0;
  float colour = 0;
  float shown = 0;
  float known = 0;
  float shared = 0;
  piece.sample(kLooksSamples, [&](cv::Point quad) {
    const int luma = difference_at(patch, 0, quad);
    const int chroma = std::abs(difference_at(patch, 1, quad)) + std::abs(difference_at(patch, 2, quad));
    ++samples;
    contrast += static_cast<float>(std::abs(luma));
    colour += static_cast<float>(chroma);
    body += luma < -kDarker || new_colour_at(patch, quad) > kRecoloured + luma / 4 ? 1 : 0;
    const cv::Point2f own = slope_at(patch, patch.frame, quad);
    const cv::Point2f behind = slope_at(patch, patch.background, quad);
    shown += own.dot(own);
    known += behind.dot(behind);
    shared += own.dot(behind);
  });
  body /= samples;
  crispness = outline_slope(piece) / (contrast / samples + 1);
  const float flat = samples * kFlatSlope * kFlatSlope;
  see_through = shared / std::sqrt((shown + flat) * (known + flat));
  relit = shared / (known + flat);
  clarity = (contrast + colour) / samples / (piece.noise + 1);
  overwrite = std::sqrt(known / (shown + samples * kPrintSlope * kPrintSlope));
  const cv::Point2f diagonal{cv::Point{piece.blob.box.size()}};
  thickness = 2 * static_cast<float>(piece.blob.area) / diagonal.dot(diagonal);
}

float Looks::paleness() const { return ramp(body, 0.4F, 0.15F); }

float Looks::print() const { return ramp(overwrite, 0.5F, 0.8F) * ramp(crispness, 1.2F, 1.7F); }

// Only light, or only blurred, may well be a visitor at night. Both together are mostly something near the lens.
float Looks::doubt() const {
  const float pale = paleness();
  const float soft = ramp(crispness, 0.6F, 0.35F);
  const float sheer = ramp(see_through, 0.3F, 0.6F);
  const float murky = ramp(clarity, 12, 4);
  const float thin = ramp(thickness, 0.25F, 0.1F);
  return std::min(0.3F * (pale + soft) + 0.4F * pale * (soft + thin) + 0.7F * (sheer + murky) + print(), 1.0F);
}

void Looks::blend(const Looks& other, float share) {
  for (float Looks::* value : {&Looks::body, &Looks::crispness, &Looks::see_through, &Looks::relit, &Looks::clarity,
                               &Looks::thickness, &Looks::overwrite}) {
    this->*value = std::lerp(this->*value, other.*value, share);
  }
}

}  // namespace rpca
