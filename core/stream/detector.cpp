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
  const float y0 = k * TUNE(y0, 4), y1 = k * TUNE(y1, 0.06), yk = k * TUNE(yk, 3), c0 = k * TUNE(c0, 4), ck = k * TUNE(ck, 3);
  const float cap = TUNE(cap, 2), e0 = k * TUNE(e0, 8), ek = k * TUNE(ek, 4), e1 = TUNE(e1, 0.4), ew = TUNE(ew, 0), cw = TUNE(cw, 0);
  const float deep = TUNE(s_deep, 0.4), bright = TUNE(s_bright, 1.0), sc = TUNE(s_c, 1), se0 = TUNE(s_e0, 6), sek = TUNE(s_ek, 2), sw = TUNE(s_w, 0.0);
  const float xs = TUNE(xs, 1) * seen.excess;
  shade_.create(h, w);
  const float tc = TUNE(t_c, 1);
  const int st = TUNE(e_step, 1);
  for (int y = 0; y < h; ++y) {
    const uint8_t *x = X[y], *b = B[y], *xu = XU[y], *xv = XV[y], *bu = BU[y], *bv = BV[y];
    const uint8_t *xa = X[std::max(y - st, 0)], *ba = B[std::max(y - st, 0)], *xb = X[std::min(y + st, h - 1)], *bb = B[std::min(y + st, h - 1)];
    float *rl = r.luma[y], *rc = r.chroma[y], *s = score_[y], *so = shade_[y];
    float *re = r.edges[y], *rs = r.smooth[y];
    const float *nl = noise.luma[y], *nc = noise.chroma[y];
#pragma GCC ivdep
    for (int i = 0; i < w; ++i) {
      rl[i] = std::abs(x[i] - b[i]);
      rc[i] = std::abs(xu[i] - bu[i]) + std::abs(xv[i] - bv[i]);
      const float ratio = (x[i] - black + 4) / (std::max(b[i] - black, 0.0F) + 4);
      const int l = i - st, rr = i + st;
      const float gx = x[rr] - x[l], gy = xb[i] - xa[i], hx = b[rr] - b[l], hy = bb[i] - ba[i];
      const float rho = std::clamp(ratio, 0.4F, 2.0F);
      const float e = std::abs(gx - rho * hx) + std::abs(gy - rho * hy), tex = rho * (std::abs(hx) + std::abs(hy));
      const float n = nl[i] + xs;
      const float zy = rl[i] / (y0 + y1 * (b[i] - black) + yk * n), zc = rc[i] / (c0 + ck * nc[i]), ze = e / (e0 + ek * n + e1 * tex);
      s[i] = std::min(cap, std::max(zy, zc) + cw * std::min(zy, zc) + ew * ze);
      re[i] = ze;
      rs[i] = rl[i] + tc * rc[i];
      const float tint = std::abs(xu[i] - 128 - rho * (bu[i] - 128)) + std::abs(xv[i] - 128 - rho * (bv[i] - 128));
      const bool shady = (ratio > deep) & (ratio < bright) & (std::min(tint, rc[i]) < sc * (c0 + ck * nc[i]));
      so[i] = shady ? std::min(s[i], sw * s[i] + e / (se0 + sek * n + e1 * tex)) : s[i];
    }
  }
  const int bs = TUNE(blur, 5);
  cv::blur(score_, blurred_, {bs, bs});
  cv::compare(blurred_, TUNE(lo, 1.0), seen.mask, cv::CMP_GT);
  cv::compare(blurred_, TUNE(hi, 1.6), strong_, cv::CMP_GT);
  const auto box = [](int n) { return cv::getStructuringElement(cv::MORPH_RECT, {n, n}); };
  if (!settings.shadows) {
    const int sb = TUNE(s_blur, 5);
    cv::blur(shade_, tmp_, {sb, sb});
    cv::compare(tmp_, TUNE(s_lo, 1.0), solid_, cv::CMP_GT);
    if (TUNE(s_open, 0)) cv::morphologyEx(solid_, solid_, cv::MORPH_OPEN, box(TUNE(s_open, 0)));
    cv::morphologyEx(solid_, solid_, cv::MORPH_CLOSE, box(TUNE(s_close, 15)));
    if (TUNE(s_dil, 0)) cv::dilate(solid_, solid_, box(TUNE(s_dil, 0)));
    seen.mask &= solid_;
  }
  regions_.find(seen.mask);
  std::vector<int> strong(regions_.regions().size());
  for (const auto& run : regions_.runs()) strong[run.region] += std::count(strong_[run.y] + run.first, strong_[run.y] + run.end, 255);
  std::vector<int> edges(strong.size());
  for (const auto& run : regions_.runs()) edges[run.region] += std::count_if(r.edges[run.y] + run.first, r.edges[run.y] + run.end, [](float e) { return e > 1; });
  regions_.fill(seen.mask, 0, [&](int i) { return edges[i] < TUNE(r_edge, 2) * std::sqrt(regions_.regions()[i].area) || strong[i] < std::max<float>(TUNE(nstrong, 1), TUNE(sstrong, 0) * regions_.regions()[i].area); });
  cv::morphologyEx(seen.mask, seen.mask, cv::MORPH_CLOSE, box(TUNE(close, 5)));
  regions_.find(seen.mask, 0);
  regions_.fill(seen.mask, 255, [&](int i) {
    const auto& g = regions_.regions()[i];
    return g.box.x > 0 && g.box.y > 0 && g.box.br().x < w && g.box.br().y < h && g.area < TUNE(hole, 0.02) * w * h;
  });
  if (TUNE(t_a, 0.3)) {
    cv::erode(seen.mask, solid_, box(TUNE(t_in, 5)));
    r.smooth.convertTo(b1_, CV_8U);
    cv::dilate(b1_, b2_, box(TUNE(t_max, 5)));
    b2_.convertTo(b2_, CV_8U, TUNE(t_a, 0.3));
    cv::compare(b1_, b2_, strong_, cv::CMP_GE);
    seen.mask = solid_ | (seen.mask & strong_);
    if (TUNE(t_med, 3)) cv::medianBlur(seen.mask, seen.mask, TUNE(t_med, 3));
  }
  if (TUNE(erode, 0)) cv::erode(seen.mask, seen.mask, box(TUNE(erode, 0)));
}

}  // namespace rpca
