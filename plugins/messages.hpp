#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <exception>
#include <span>
#include <string>

#include "plugins/timing.hpp"
#include "rpca/engine.hpp"
#include "rpca/motion.hpp"

// What the elements tell the application: on the bus, and in the `stats` property.
namespace rpca::gst {

struct Stats {
  std::uint64_t frames = 0;
  std::uint64_t drops = 0;
  EngineStats engine;
};

void post_error(GstElement* element, const std::exception& error);
void post_flow_error(GstElement* element, GstFlowReturn flow);
void post_warning(GstElement* element, const std::string& text);
void post_motion(GstElement* element, std::span<const MotionEvent> events, const Timeline& timeline);
void post_drop(GstElement* element, const GstBuffer& frame, const Timeline& timeline, double lateness,
               const Stats& stats);

[[nodiscard]] GstStructure* describe(const Stats& stats);

}  // namespace rpca::gst
