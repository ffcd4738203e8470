#include <stdexcept>

#include "engine/scene_keeper.hpp"
#include "rpca/plate.hpp"

namespace rpca {

class PlateMaker::Impl {
 public:
  Impl(const VideoFormat& format, const Settings& settings) : context{format, settings, Pacing::kFile} {}

  Context context;
  SceneKeeper scene{context};
};

PlateMaker::PlateMaker(const VideoFormat& format, const Settings& settings)
    : impl_{std::make_unique<Impl>(format, settings)} {}
PlateMaker::PlateMaker(PlateMaker&&) noexcept = default;
PlateMaker& PlateMaker::operator=(PlateMaker&&) noexcept = default;
PlateMaker::~PlateMaker() = default;

void PlateMaker::add(ConstFrameView frame, double time) { impl_->scene.preview(frame, time); }

Frame PlateMaker::finish() {
  if (!impl_->scene.begin_from_whole_survey()) throw std::invalid_argument("there is no frame to make a plate from");
  return impl_->scene.learner().mean_background();
}

}  // namespace rpca
