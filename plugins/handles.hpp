#pragma once

#include <gst/gst.h>

#include <memory>

// Owners of one reference each.
namespace rpca::gst {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* pointer) const {
    Release(pointer);
  }
};

inline void release_mini_object(gpointer object) { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
template <class T>
using MiniObjectPtr = std::unique_ptr<T, Releaser<release_mini_object>>;

using BufferPtr = MiniObjectPtr<GstBuffer>;
using CapsPtr = MiniObjectPtr<GstCaps>;
using EventPtr = MiniObjectPtr<GstEvent>;
using MessagePtr = MiniObjectPtr<GstMessage>;
using QueryPtr = MiniObjectPtr<GstQuery>;
using SamplePtr = MiniObjectPtr<GstSample>;
using StructurePtr = std::unique_ptr<GstStructure, Releaser<gst_structure_free>>;
using ErrorPtr = std::unique_ptr<GError, Releaser<g_error_free>>;
using TextPtr = std::unique_ptr<gchar, Releaser<g_free>>;
template <class T>
using ObjectPtr = std::unique_ptr<T, Releaser<gst_object_unref>>;

inline void release_pool(GstBufferPool* pool) {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}
using PoolPtr = std::unique_ptr<GstBufferPool, Releaser<release_pool>>;

inline void release_pipeline(GstElement* pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}
using PipelinePtr = std::unique_ptr<GstElement, Releaser<release_pipeline>>;

}  // namespace rpca::gst
