#include "objects/sharing.hpp"

#include <algorithm>

namespace rpca {
namespace {

constexpr int kMostSamples = 192;
constexpr int kSamplesEach = 48;
constexpr int kFewestSamples = 32;
constexpr int kRounds = 3;
// In a crowd too few samples are left for each, and colour alone places its members.
constexpr int kLargestGroup = 12;
constexpr float kSearchSides = 0.2F;
// Squared standard deviations: within the first a quad is an object's whoever else has it, and beyond the second never.
constexpr float kOwn = 3;
constexpr float kFarthest = 14;
constexpr float kTie = 1.001F;
constexpr float kTurnGain = 0.7F;
constexpr float kOverlapDoubt = 0.7F;
constexpr float kTouchingShare = 0.2F;

struct Member {
  cv::Point2f centroid;
  Spread spread;
  Moments claimed;
  float contested = 0;
};

// Where two overlap, both keep the quads. Giving each quad to one would push them apart, and make a crossing a bounce.
void claim(std::span<const cv::Point2f> quads, std::span<Member> members) {
  std::array<float, kMostSamples> nearest{};
  std::array<int, kMostSamples> owners{};
  std::fill_n(nearest.begin(), quads.size(), kFarthest);
  for (const Member& member : members) {
    const auto distance = member.spread.metric();
    for (std::size_t i = 0; i < quads.size(); ++i) {
      const float far = distance(quads[i] - member.centroid);
      nearest[i] = std::min(nearest[i], far);
      owners[i] += far < kOwn ? 1 : 0;
    }
  }
  for (Member& member : members) {
    const auto distance = member.spread.metric();
    Moments claimed;
    int contested = 0;
    for (std::size_t i = 0; i < quads.size(); ++i) {
      const cv::Point2f offset = quads[i] - member.centroid;
      const bool own = distance(offset) <= std::max(nearest[i] * kTie, kOwn);
      claimed.add(offset, own ? 1 : 0);
      contested += own && owners[i] > 1 ? 1 : 0;
    }
    member.claimed = claimed;
    member.contested = static_cast<float>(contested);
  }
}

}  // namespace

void share_out(const Piece& piece, std::span<Target* const> members, float seconds) {
  std::vector<Member> fits;
  fits.reserve(members.size());
  for (const Target* target : members) {
    const cv::Point2f expected = target->centroid + target->velocity * seconds;
    fits.push_back({target->appearance.search(piece, expected, 1 + kSearchSides * target->side()), target->spread, {}});
  }
  std::vector<cv::Point2f> quads;
  if (const auto count = static_cast<int>(members.size()); count <= kLargestGroup) {
    const int samples = std::clamp(piece.blob.area / 2, kFewestSamples, std::min(kSamplesEach * count, kMostSamples));
    quads.reserve(samples);
    const cv::Point2f corner = cv::Point2f{piece.patch->area.tl()} + cv::Point2f{0.5F, 0.5F};
    piece.sample(samples, [&](cv::Point quad) { quads.push_back(cv::Point2f{quad} + corner); });
  }
  for (int round = 0; round < kRounds; ++round) {
    claim(quads, fits);
    for (Member& fit : fits) {
      if (fit.claimed.weight() < 4) continue;
      fit.centroid += fit.claimed.mean();
      Spread mixed = fit.spread;
      mixed.blend(fit.claimed.spread(), kTurnGain);
      fit.spread = fit.spread.turned_like(mixed);
    }
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Member& fit = fits[i];
    const float contested = fit.contested / std::max(fit.claimed.weight(), 1.0F);
    // The more they overlap, the less the outline says about who is where.
    const cv::Point2f expected = members[i]->centroid + members[i]->velocity * seconds;
    const float belief = 1 - kOverlapDoubt * contested;
    members[i]->see_inside(piece, expected + belief * (fit.centroid - expected), fit.spread, belief, seconds);
    // Those who only touch may grow and shrink as they go.
    if (members.size() > 1 && fit.claimed.weight() >= 4 && contested < kTouchingShare) {
      members[i]->grow_towards(fit.claimed.spread(), seconds);
    }
  }
}

}  // namespace rpca
