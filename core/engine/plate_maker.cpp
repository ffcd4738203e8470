#include <stdexcept>

#include "engine/scene_keeper.hpp"
#include "plate/panorama.hpp"
#include "rpca/plate.hpp"

namespace rpca {

class PlateMaker::Impl {
 public:
  Impl(const VideoFormat& format, const Settings& settings) : context{format, settings, Pacing::kFile} {}

  Context context;
  SceneKeeper scene{context};
  Panorama panorama{context.geometry, context.settings.window};
  Clock clock{Clock::Holes::kKeep};
  bool is_cut = false;
};

PlateMaker::PlateMaker(const VideoFormat& format, const Settings& settings)
    : impl_{std::make_unique<Impl>(format, settings)} {}
PlateMaker::PlateMaker(PlateMaker&&) noexcept = default;
PlateMaker& PlateMaker::operator=(PlateMaker&&) noexcept = default;
PlateMaker::~PlateMaker() = default;

void PlateMaker::add(ConstFrameView frame, double time) {
  impl_->scene.preview(frame, time);
  if (!frame || !impl_->context.settings.steady) return;
  impl_->clock.advance(time);
  impl_->context.workers.run([&] { impl_->panorama.add(frame, impl_->clock.now()); });
}

PlateMaker::Report PlateMaker::report() const {
  return {.pans = impl_->panorama.pans(), .lost_share = impl_->panorama.lost_share(), .is_cut = impl_->is_cut};
}

Frame PlateMaker::finish_panorama() {
  std::optional<Panorama::Result> made;
  impl_->context.workers.run([&] { made = impl_->panorama.make(); });
  if (!made) return finish();
  impl_->is_cut = made->is_cut;
  return std::move(made->picture);
}

Frame PlateMaker::finish() {
  if (!impl_->scene.begin_from_whole_survey()) throw std::invalid_argument("there is no frame to make a plate from");
  return impl_->scene.learner().mean_background();
}

}  // namespace rpca
