#include "plugins/separator.hpp"

#include <malloc.h>
#include <chrono>
#include <thread>
#include <utility>

#include "plugins/cutout.hpp"
#include "plugins/messages.hpp"

namespace rpca::gst {

std::shared_ptr<Scene> Separator::share_scene() {
  const std::lock_guard lock{pointer_mutex_};
  return scene_;
}

void Separator::replace_scene(std::shared_ptr<Scene> scene) {
  const std::lock_guard lock{pointer_mutex_};
  // The old one dies with the argument, after the lock is released.
  scene_.swap(scene);
}

void Separator::begin(const GstVideoInfo& info, Pacing pacing, const Timeline& timeline) {
  const bool first = !scene_;
  close_event(timeline);
  stop();
  static_cast<void>(controls_.take_reset());
  replace_scene(std::make_shared<Scene>(info, controls_.settings(), pacing));
  // Only now, so that a flush can reach the scene and cancel the solve that follows loading.
  try {
    const std::lock_guard lock{use_mutex_};
    if (first) scene_->restore(info);
  } catch (...) {
    stop();
    throw;
  }
}

void Separator::stop() {
  if (!scene_) return;
  replace_scene(nullptr);
  spare_mask_ = {};
  stats_ = {};
  unsaved_ = false;
  // malloc would keep the window's pages for the thread that made it, and the next stream may run in another.
  malloc_trim(0);
}

void Separator::preview(ConstFrameView frame, double time) {
  const std::lock_guard lock{use_mutex_};
  scene_->engine().preview(frame, time);
}

void Separator::apply_controls(const Timeline& timeline) {
  if (controls_.take_reset()) {
    close_event(timeline);
    const std::lock_guard lock{use_mutex_};
    scene_->engine().reset();
  }
  if (const auto settings = controls_.take_changes()) {
    try {
      const std::lock_guard lock{use_mutex_};
      scene_->adjust(*settings);
    } catch (const std::exception& error) {
      post_warning(element_, std::string{error.what()} + "; the zones stay as they were");
    }
  }
}

std::span<const Object> Separator::split(MappedFrame& input, double time, std::deque<Port>& ports,
                                         const Timeline& timeline) {
  apply_controls(timeline);

  const VideoFormat& format = scene_->engine().format();
  Outputs outputs;
  MappedFrame* transparent = nullptr;
  for (Port& port : ports) {
    MappedFrame* frame = port.frame();
    if (frame == nullptr) continue;
    switch (port.output()) {
      case Output::kBackground:
        outputs.background = frame->view();
        break;
      case Output::kMask:
        outputs.mask = frame->view();
        break;
      case Output::kResidual:
        outputs.residual = frame->view();
        break;
      case Output::kOriginal:
        copy_frame(format, input.view(), frame->view());
        break;
      case Output::kForeground:
        if (port.transparent()) {
          transparent = frame;
        } else {
          outputs.foreground = frame->view();
        }
    }
  }
  if (transparent != nullptr && !outputs.mask) {
    if (!spare_mask_.view()) spare_mask_ = Frame{format.mask_format()};
    outputs.mask = spare_mask_.view();
  }

  std::unique_lock lock{use_mutex_};
  // Under overload that never ends, a model as old as the whole window is still renewed.
  scene_->engine().defer_updates(defer_ && stats_.model_age < settings().history && stats_.solves > 0);
  const Scene::Result result = scene_->split(input.view(), time, outputs);
  stats_ = scene_->engine().stats();
  lock.unlock();
  unsaved_ = true;

  if (transparent != nullptr) cut_out(input.frame(), outputs.mask, transparent->frame());
  if (!result.warning.empty()) post_warning(element_, result.warning);
  post_motion(element_, result.events, timeline);
  return result.report.objects;
}

void Separator::close_event(const Timeline& timeline) {
  if (scene_) post_motion(element_, scene_->finish(), timeline);
}

void Separator::save_at_end() {
  if (std::exchange(unsaved_, false)) save();
}

bool Separator::save() {
  const std::shared_ptr<Scene> scene = share_scene();
  if (!scene) return false;
  std::unique_lock lock{use_mutex_};
  if (scene->settings().save_model.empty() || scene->engine().stats().samples == 0) return false;
  const std::shared_future<void> written = scene->save();
  lock.unlock();
  written.get();
  return true;
}

void Separator::cancel() {
  const std::shared_ptr<Scene> scene = share_scene();
  if (!scene) return;
  // The frame that is under way may yet begin a solve and wait for it.
  while (true) {
    const std::unique_lock idle{use_mutex_, std::try_to_lock};
    scene->engine().cancel();
    if (idle) return;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

}  // namespace rpca::gst
