#include "plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace rpca::bench {
namespace {

constexpr double kLeft = 70;
constexpr double kRight = 610;
constexpr double kTop = 20;
constexpr double kBottom = 340;

std::string line(double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#ddd"/>)", x1, y1, x2, y2) + '\n';
}

std::string text(double x, double y, std::string_view words, std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes, words) + '\n';
}

}  // namespace

void write_plot(std::span<const PlotPoint> points, const std::filesystem::path& file) {
  const auto [slowest, fastest] = std::ranges::minmax(points, {}, &PlotPoint::frames_per_second);
  const double low = std::log10(slowest.frames_per_second / 2);
  const double high = std::log10(fastest.frames_per_second * 2);
  const auto x_of = [&](double speed) { return std::lerp(kLeft, kRight, (std::log10(speed) - low) / (high - low)); };
  const auto y_of = [](double f) { return std::lerp(kBottom, kTop, f); };

  std::ofstream svg{file};
  svg << R"(<svg xmlns="http://www.w3.org/2000/svg" width="640" height="400" font-family="sans-serif" )"
      << R"(font-size="13" text-anchor="middle">)" << '\n'
      << R"(<rect width="640" height="400" fill="white"/>)" << '\n';
  for (int fifth = 0; fifth <= 5; ++fifth) {
    const double y = y_of(fifth / 5.);
    svg << line(kLeft, y, kRight, y) << text(kLeft - 18, y + 4, fmt::format("{:.1f}", fifth / 5.));
  }
  for (int decade = std::floor(low); decade < high; ++decade) {
    for (const int step : {1, 2, 5}) {
      const double speed = step * std::pow(10, decade);
      const double x = x_of(speed);
      if (x >= kLeft && x <= kRight)
        svg << line(x, kTop, x, kBottom) << text(x, kBottom + 18, fmt::format("{:g}", speed));
    }
  }
  svg << text((kLeft + kRight) / 2, kBottom + 44, "1080p frames a second on one core")
      << text(-(kTop + kBottom) / 2, 22, "mean F-measure, causal", R"x(transform="rotate(-90)")x");
  for (const PlotPoint& point : points) {
    const double x = x_of(point.frames_per_second);
    const double y = y_of(point.f);
    const bool crowded_above = std::ranges::any_of(points, [&](const PlotPoint& other) {
      return other.f > point.f && y - y_of(other.f) < 25 && std::abs(x_of(other.frames_per_second) - x) < 70;
    });
    svg << fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="6" fill="{}"/>)", x, y, point.ours ? "#d33" : "#567")
        << text(x, crowded_above ? y + 20 : y - 11, point.label);
  }
  svg << "</svg>\n" << std::flush;
  if (!svg) throw std::runtime_error(fmt::format("cannot write {}", file.string()));
}

}  // namespace rpca::bench
