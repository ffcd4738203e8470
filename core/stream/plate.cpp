#include "rpca/plate.hpp"

#include "stream/follower.hpp"

namespace rpca {

class PlateMaker::Impl : public Follower {
 public:
  using Follower::Follower;
};

PlateMaker::PlateMaker(const VideoFormat& format, const Settings& settings)
    : impl_{std::make_unique<Impl>(format, settings, Pacing::kFile)} {}
PlateMaker::PlateMaker(PlateMaker&&) noexcept = default;
PlateMaker& PlateMaker::operator=(PlateMaker&&) noexcept = default;
PlateMaker::~PlateMaker() = default;

void PlateMaker::add(ConstFrameView frame, double time) { impl_->preview(frame, time); }

Frame PlateMaker::finish() { return impl_->plate(); }

}  // namespace rpca
