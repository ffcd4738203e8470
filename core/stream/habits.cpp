#include "stream/habits.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "stream/tune.hpp"

namespace rpca {

Habits::Habits(const Frame& grid) {
  const cv::Size size = size_of(grid.format());
  for (auto* m : {&noise.luma, &noise.chroma, &noise.edges, &noise.smooth}) *m = cv::Mat1f(size, TUNE(n_init, 2));
  for (auto* m : {&support_, &still_, &held_, &weight_}) *m = cv::Mat1f(size, 0.0F);
  plane_of(grid).convertTo(anchor_, CV_32F);
  weight_ = anchor_.clone();
}

void Habits::learn(const Observation& seen, float dt, float age, float hold) {
  const cv::Mat1b X = plane_of(seen.grid);
  const float st0 = TUNE(st0, 8), stk = TUNE(stk, 3);
  const float warm = 1 + TUNE(n_warm, 3) / (age + TUNE(n_w0, 1));
  const float rate = std::min(0.3F, dt * warm / TUNE(n_mem, 4)), grow = dt * warm * TUNE(n_grow, 0.3), mgrow = dt * warm * TUNE(n_mgrow, 0.1) , c0 = TUNE(n_c0, 1);
  const float mc0 = TUNE(n_mc0, 0), tk = TUNE(n_tk, 1), mdown = TUNE(n_mdown, 1);
  const int w = X.cols;
  for (int y = seen.seen.y; y < seen.seen.br().y; ++y) {
    const uint8_t *x = X[y], *c = seen.covered[y];
    float *S = support_[y], *T = still_[y], *H = held_[y], *A = anchor_[y], *W = weight_[y];
    float *nl = noise.luma[y], *nc = noise.chroma[y];
    const float *rl = seen.residual.luma[y], *rc = seen.residual.chroma[y];
#pragma GCC ivdep
    for (int i = 0; i < w; ++i) {
      const bool covered = c[i];
      const bool moved = std::abs(x[i] - A[i]) > st0 + stk * nl[i];
      A[i] = moved ? x[i] : A[i];
      T[i] = moved ? 0 : T[i] + dt;
      H[i] = covered ? H[i] + dt : std::max(0.0F, H[i] - 4 * dt);
      S[i] = H[i] > hold ? 0 : S[i] + (covered ? 0 : dt);
      const float change = std::min(rl[i], tk * std::abs(x[i] - W[i]));
      W[i] = x[i];
      nl[i] += covered ? std::max(std::min(rate * (change - nl[i]), mgrow * (nl[i] + mc0)), -mdown * mgrow * nl[i]) : std::min(rate * (rl[i] - nl[i]), grow * (nl[i] + c0));
      nc[i] += covered ? 0 : std::min(rate * (rc[i] - nc[i]), grow * (nc[i] + c0));
    }
  }
}

void Habits::hidden_cells(const Observation& seen, cv::Mat1b& cells) const {
  cells.create(support_.size());
  cells = 255;
  cv::Mat1b inside = cells(seen.seen);
  cv::bitwise_and(seen.covered(seen.seen), support_(seen.seen) >= TUNE(sup, 0), inside);
}

bool Habits::find_settled(const Observation& seen, float hold, cv::Mat1b& cells) {
  if (seen.coverage == 0 || TUNE(no_settle, 0)) return false;
  cv::compare(still_, TUNE(g_still, 0.3), candidates_, cv::CMP_GE);
  cv::morphologyEx(candidates_, calm_, cv::MORPH_CLOSE, cv::Mat());
  candidates_ = calm_ & seen.mask;
  cv::morphologyEx(candidates_, candidates_, cv::MORPH_OPEN, cv::Mat());
  regions_.find(candidates_);
  if (regions_.regions().empty()) return false;
  struct Tally { float frame = 0, back = 0, free = 0, edge = 0, support = 0, still = 0, held = 0; };
  std::vector<Tally> tallies(regions_.regions().size());
  const int planes = seen.grid.format().pixel->component_count();
  const cv::Rect whole{{}, candidates_.size()};
  const ConstFrameView X = seen.grid.view(), B = seen.background.view();
  const int in = TUNE(g_in, 2), out = TUNE(g_out, 2);
  for (const auto& run : regions_.runs()) {
    Tally& t = tallies[run.region];
    const auto probe = [&](cv::Point at, cv::Point step) {
      if (!whole.contains(at + step) || candidates_(at + step)) return;
      const cv::Point a = at - in * step, b = at + out * step;
      if (!whole.contains(a) || !whole.contains(b)) return;
      ++t.edge;
      if (seen.mask(b)) return;
      ++t.free;
      for (int c = 0; c < planes; ++c) {
        t.frame += std::abs(X.row(c, a.y)[a.x] - X.row(c, b.y)[b.x]);
        t.back += std::abs(B.row(c, a.y)[a.x] - B.row(c, b.y)[b.x]);
      }
    };
    probe({run.first, run.y}, {-1, 0});
    probe({run.end - 1, run.y}, {1, 0});
    for (int x = run.first; x < run.end; ++x) {
      probe({x, run.y}, {0, -1});
      probe({x, run.y}, {0, 1});
      t.support += support_(run.y, x);
      t.still += still_(run.y, x);
      t.held += held_(run.y, x);
    }
  }
  std::vector<char> settled(tallies.size());
  bool any = false;
  for (size_t i = 0; i < tallies.size(); ++i) {
    const Tally& t = tallies[i];
    const float area = regions_.regions()[i].area;
    const bool outlined = t.free > TUNE(g_free, 0.3) * t.edge && t.free >= TUNE(g_min, 10);
    const bool proven = t.support > TUNE(g_proven, 5) * area;
    const bool ghost = outlined && t.back > TUNE(g_ratio, 1.6) * t.frame && (!proven || t.free > TUNE(g_pfree, 0.8) * t.edge || t.back > TUNE(g_pratio, 4) * t.frame);
    const bool object = outlined && t.frame > TUNE(g_obj, 1.3) * t.back;
    const bool outlasted = t.still > TUNE(g_outlast, 2) * t.support && (outlined ? !object : t.support < TUNE(g_nosup, 0.1) * area);
    settled[i] = ghost || outlasted || t.held > hold * area;
    any |= settled[i];
  }
  if (!any) return false;
  cells = cv::Mat1b::zeros(candidates_.size());
  regions_.fill(cells, 255, [&](int i) { return settled[i]; });
  cv::dilate(cells, cells, cv::getStructuringElement(cv::MORPH_RECT, {5, 5}));
  cells &= calm_;
  held_.setTo(0, cells);
  cv::Mat1b fresh = cells & (support_ < 0.2);
  noise.luma.setTo(2, fresh); noise.chroma.setTo(2, fresh); noise.edges.setTo(2, fresh); noise.smooth.setTo(2, fresh);
  still_.copyTo(support_, cells);
  return true;
}

}  // namespace rpca
