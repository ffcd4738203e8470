#include "stream/detector.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "stream/tune.hpp"

namespace rpca {

void Detector::detect(const Noise& noise, const Settings& settings, Observation& seen) {
  const cv::Mat1b X = plane_of(seen.grid), B = plane_of(seen.background);
  const bool colour = seen.grid.format().pixel->model != ColourModel::kGrey;
  const cv::Mat1b XU = plane_of(seen.grid, colour), XV = plane_of(seen.grid, 2 * colour);
  const cv::Mat1b BU = colour ? plane_of(seen.background, 1) : XU, BV = colour ? plane_of(seen.background, 2) : XV;
  const int w = X.cols, h = X.rows;
  Noise& r = seen.residual;
  for (auto* m : {&r.luma, &r.chroma, &r.edges, &r.smooth, &score_}) m->create(h, w);
  const float k = std::exp2((0.5 - settings.sensitivity) * 2);
  const float black = seen.grid.format().full_range ? 0 : 16;
  const float y0 = k * TUNE(y0, 8), y1 = k * TUNE(y1, 0.06), yk = k * TUNE(yk, 3), c0 = k * TUNE(c0, 6), ck = k * TUNE(ck, 3);
  const float cap = TUNE(cap, 2);
  for (int y = 0; y < h; ++y) {
    const uint8_t *x = X[y], *b = B[y], *xu = XU[y], *xv = XV[y], *bu = BU[y], *bv = BV[y];
    float *rl = r.luma[y], *rc = r.chroma[y], *s = score_[y];
    const float *nl = noise.luma[y], *nc = noise.chroma[y];
#pragma GCC ivdep
    for (int i = 0; i < w; ++i) {
      rl[i] = std::abs(x[i] - b[i]);
      rc[i] = std::abs(xu[i] - bu[i]) + std::abs(xv[i] - bv[i]);
      s[i] = std::min(cap, std::max(rl[i] / (y0 + y1 * (b[i] - black) + yk * nl[i]), rc[i] / (c0 + ck * nc[i])));
    }
  }
  const int bs = TUNE(blur, 5);
  cv::blur(score_, blurred_, {bs, bs});
  seen.debug = score_;
  cv::compare(blurred_, TUNE(lo, 1.0), seen.mask, cv::CMP_GT);
  cv::compare(blurred_, TUNE(hi, 1.6), strong_, cv::CMP_GT);
  regions_.find(seen.mask);
  std::vector<int> strong(regions_.regions().size());
  for (const auto& run : regions_.runs()) strong[run.region] += std::count(strong_[run.y] + run.first, strong_[run.y] + run.end, 255);
  regions_.fill(seen.mask, 0, [&](int i) { return strong[i] < 1; });
  const int cl = TUNE(close, 5);
  cv::morphologyEx(seen.mask, seen.mask, cv::MORPH_CLOSE, cv::getStructuringElement(cv::MORPH_RECT, {cl, cl}));
  regions_.find(seen.mask, 0);
  regions_.fill(seen.mask, 255, [&](int i) {
    const auto& g = regions_.regions()[i];
    return g.box.x > 0 && g.box.y > 0 && g.box.br().x < w && g.box.br().y < h && g.area < TUNE(hole, 0.02) * w * h;
  });
}

}  // namespace rpca
