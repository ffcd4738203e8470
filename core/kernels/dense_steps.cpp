#include <algorithm>

#include "kernels/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;

HWY_INLINE Vector load(const float* values) { return hn::LoadU(kFloats, values); }
HWY_INLINE void store(Vector vector, float* values) { hn::StoreU(vector, kFloats, values); }
HWY_INLINE Vector all(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector clamp(Vector v, Vector limit) { return hn::Min(hn::Max(v, hn::Neg(limit)), limit); }

HWY_INLINE Vector limit(Threshold threshold, std::size_t i) {
  return threshold.weights != nullptr ? hn::Mul(all(threshold.value), load(threshold.weights + i))
                                      : all(threshold.value);
}

// Adds up term(i) for each vector, in runs short enough for a float sum to stay accurate.
template <class Term>
HWY_INLINE double sum_over(std::size_t size, const Term& term) {
  constexpr std::size_t kRun = 4096;
  double total = 0;
  for (std::size_t first = 0; first < size; first += kRun) {
    const std::size_t end = std::min(size, first + kRun);
    Vector sum = hn::Zero(kFloats);
    for (std::size_t i = first; i < end; i += hn::Lanes(kFloats)) sum = hn::Add(sum, term(i));
    total += hn::GetLane(hn::SumOfLanes(kFloats, sum));
  }
  return total;
}

double combine_all(float alpha, const float* a, float beta, const float* b, std::span<float> out) {
  return sum_over(out.size(), [=](std::size_t i) HWY_ATTR {
    const Vector value = hn::MulAdd(all(alpha), load(a + i), hn::Mul(all(beta), load(b + i)));
    store(value, &out[i]);
    return hn::Mul(value, value);
  });
}

void shrink_all(const float* x, const float* d, const float* u, Threshold threshold, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); i += hn::Lanes(kFloats)) {
    const Vector v = hn::Add(hn::Sub(load(x + i), load(d + i)), load(u + i));
    store(hn::Sub(v, clamp(v, limit(threshold, i))), &out[i]);
  }
}

double pursue_all(const float* x, const float* d, float* u, Threshold threshold, float decay, std::span<float> target) {
  return sum_over(target.size(), [=](std::size_t i) HWY_ATTR {
    const Vector low = load(d + i);
    const Vector removed = hn::Sub(load(&target[i]), low);
    const Vector gap = hn::Sub(removed, load(u + i));
    const Vector multiplier = hn::Mul(all(decay), removed);
    store(multiplier, u + i);
    const Vector kept = clamp(hn::Add(hn::Sub(load(x + i), low), multiplier), limit(threshold, i));
    store(hn::Add(low, kept), &target[i]);
    const Vector next_gap = hn::Sub(kept, multiplier);
    return hn::MulAdd(gap, gap, hn::Mul(next_gap, next_gap));
  });
}

void gather_all(const float* x, const float* d, Wishes wishes, float threshold, std::span<float> sum) {
  for (std::size_t i = 0; i < sum.size(); i += hn::Lanes(kFloats)) {
    const Vector low = load(d + i);
    const Vector h1 =
        hn::Add(low, clamp(hn::Add(hn::Sub(load(x + i), low), load(wishes.sparse_multiplier + i)), all(threshold)));
    const Vector h2 = hn::Sub(load(wishes.low_rank + i), load(wishes.low_rank_multiplier + i));
    store(h1, wishes.sparse + i);
    store(h2, wishes.low_rank + i);
    store(hn::Add(h1, h2), &sum[i]);
  }
}

double settle_all(const float* next, Wishes wishes, float decay, std::span<float> d) {
  return sum_over(d.size(), [=](std::size_t i) HWY_ATTR {
    const Vector low = load(next + i);
    const Vector u1 = hn::Sub(load(wishes.sparse + i), low);
    const Vector u2 = hn::Sub(low, load(wishes.low_rank + i));
    const Vector gap1 = hn::Sub(u1, load(wishes.sparse_multiplier + i));
    const Vector gap2 = hn::Sub(u2, load(wishes.low_rank_multiplier + i));
    const Vector change = hn::Sub(low, load(&d[i]));
    store(hn::Mul(all(decay), u1), wishes.sparse_multiplier + i);
    store(hn::Mul(all(decay), u2), wishes.low_rank_multiplier + i);
    store(hn::MulAdd(all(decay), u2, low), wishes.low_rank + i);
    store(low, &d[i]);
    return hn::MulAdd(gap1, gap1, hn::MulAdd(gap2, gap2, hn::Mul(change, change)));
  });
}

void shrink_misfit(const float* misfit, float threshold, float decay, std::span<float> z) {
  for (std::size_t i = 0; i < z.size(); i += hn::Lanes(kFloats)) {
    const Vector t = load(misfit + i);
    store(hn::Sub(t, clamp(hn::MulAdd(all(decay), hn::Sub(t, load(&z[i])), t), all(threshold))), &z[i]);
  }
}

}  // namespace
}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(combine_all);
HWY_EXPORT(shrink_all);
HWY_EXPORT(pursue_all);
HWY_EXPORT(gather_all);
HWY_EXPORT(settle_all);
HWY_EXPORT(shrink_misfit);

double combine(float alpha, const float* a, float beta, const float* b, std::span<float> out) {
  return HWY_DYNAMIC_DISPATCH(combine_all)(alpha, a, beta, b, out);
}

void sparse_part(const float* x, const float* d, const float* u, Threshold threshold, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(shrink_all)(x, d, u, threshold, out);
}

double pursuit_step(const float* x, const float* d, float* u, Threshold threshold, float decay,
                    std::span<float> target) {
  return HWY_DYNAMIC_DISPATCH(pursue_all)(x, d, u, threshold, decay, target);
}

void gather_wishes(const float* x, const float* d, const Wishes& wishes, float threshold, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(gather_all)(x, d, wishes, threshold, sum);
}

double settle_wishes(const float* next, const Wishes& wishes, float decay, std::span<float> d) {
  return HWY_DYNAMIC_DISPATCH(settle_all)(next, wishes, decay, d);
}

void misfit_step(const float* misfit, float threshold, float decay, std::span<float> z) {
  HWY_DYNAMIC_DISPATCH(shrink_misfit)(misfit, threshold, decay, z);
}

}  // namespace rpca::kernels
#endif
