#include "plugins/metas.hpp"

#include <gst/video/video.h>
#ifdef RPCA_HAS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <functional>
#include <limits>
#include <new>
#include <vector>

#include "plugins/structures.hpp"

namespace rpca::gst {
namespace {

GQuark motion_quark() {
  static const GQuark quark = g_quark_from_static_string("motion");
  return quark;
}

void add_region(GstBuffer* frame, const Track& track, const Timeline& timeline) {
  GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta_id(
      frame, motion_quark(), track.x, track.y, track.width, track.height);
  region->id = static_cast<int>(track.id & std::numeric_limits<int>::max());
  GstStructure* details = gst_structure_new_empty("track");
  set_fields(details, fields(track), timeline);
  gst_video_region_of_interest_meta_add_param(region, details);
}

#ifdef RPCA_HAS_ANALYTICS
void add_analytics(GstBuffer* frame, std::span<const Track> tracks, double time, const Timeline& timeline) {
  // The meta has a matrix of all pairs of its items, which it copies each time that it grows.
  constexpr std::size_t kMostTracks = 256;
  constexpr std::size_t kBytesForATrack = 256;
  tracks = tracks.first(std::min(tracks.size(), kMostTracks));
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(frame);
  GstAnalyticsRelationMetaInitParams room{2 * tracks.size() + 1, kBytesForATrack * tracks.size()};
  if (meta == nullptr) meta = gst_buffer_add_analytics_relation_meta_full(frame, &room);

  for (const Track& track : tracks) {
    GstAnalyticsODMtd box;
    GstAnalyticsTrackingMtd identity;
    const GstClockTime first_seen = timeline.stamp_at(std::max(time - track.age, 0.0)).timestamp;
    if (!gst_analytics_relation_meta_add_od_mtd(meta, motion_quark(), track.x, track.y, track.width, track.height, 1,
                                                &box) ||
        !gst_analytics_relation_meta_add_tracking_mtd(meta, track.id, first_seen, &identity)) {
      throw std::bad_alloc{};
    }
    gst_analytics_tracking_mtd_update_last_seen(&identity, timeline.stamp_at(time).timestamp);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, box.id, identity.id);
  }
}
#endif

}  // namespace

void add_track_metas(GstBuffer* frame, std::span<const Track> tracks, [[maybe_unused]] double time,
                     const Timeline& timeline) {
  if (tracks.empty()) return;
  std::vector<Track> by_size{tracks.begin(), tracks.end()};
  std::ranges::stable_sort(by_size, std::greater{}, &Track::area);
  for (const Track& track : by_size) add_region(frame, track, timeline);
#ifdef RPCA_HAS_ANALYTICS
  add_analytics(frame, by_size, time, timeline);
#endif
}

}  // namespace rpca::gst
