#include "watch/clip.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <gst/app/gstappsrc.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "cli/output_file.hpp"

namespace rpca::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kSyncInterval = 1s;
constexpr guint64 kMaxQueuedBytes = guint64{64} << 20;

// No frame waits inside the encoder, where a power cut would lose it.
constexpr const char* kEncoder =
    "videoconvert ! videoscale ! video/x-raw,format=I420,width=[2,16384,2],height=[2,16384,2] ! "
    "x264enc speed-preset=superfast tune=zerolatency pass=qual quantizer=23 vbv-buf-capacity=0 key-int-max=50 !";

/// A new file survives a power cut only if its folder does.
void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

Clip::Clip(const std::filesystem::path& folder, const std::string& stem) {
  for (int number = 1; descriptor_ < 0; ++number) {
    path_ = folder / (number == 1 ? stem + ".mkv" : fmt::format("{}-{}.mkv", stem, number));
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail_to_write(path_);
  }
}

Clip::~Clip() {
  pipeline_.reset();
  fdatasync(descriptor_);
  ::close(descriptor_);
  const int whole_frames = frames_begun_ - (error_ != 0 ? 1 : 0);
  if (whole_frames < 1) unlink(path_.c_str());
}

void Clip::start(const Packet& first) {
  origin_ = first.time;
  Pipeline& pipeline = pipeline_.emplace(
      fmt::format("appsrc name=source format=time max-bytes=0 ! {} matroskamux name=mux min-index-interval={} ! "
                  "fakesink name=sink async=false enable-last-sample=false",
                  first.is("video/x-raw") ? kEncoder : "", GST_SECOND));
  source_ = pipeline.element("source");
  gst_app_src_set_caps(GST_APP_SRC(source_), first.caps.get());

  const auto count = +[](GstPad*, GstPadProbeInfo*, gpointer data) {
    auto* self = static_cast<Clip*>(data);
    if (self->error_ == 0) ++self->frames_begun_;
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(GST_PAD(pipeline.element("mux")->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, count, this, nullptr);
  // The stock sinks cannot flush on a timer, and do not pass on why a write failed.
  const auto output =
      +[](GstPad*, GstPadProbeInfo* probe, gpointer self) { return static_cast<Clip*>(self)->on_output(probe); };
  constexpr auto kAll = static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
                                                     GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM);
  gst_pad_add_probe(GST_PAD(pipeline.element("sink")->sinkpads->data), kAll, output, this, nullptr);
  pipeline.play();
}

void Clip::write(const Packet& packet) {
  if (source_ == nullptr) {
    if (!packet.is_key()) return;
    start(packet);
  }
  // Frames that are shown before the first key frame refer to pictures that the file lacks.
  if (packet.time < origin_) return;
  check();
  while (gst_app_src_get_current_level_bytes(GST_APP_SRC(source_)) > kMaxQueuedBytes) check(2ms);
  GstBuffer* buffer = gst_buffer_copy(packet.buffer.get());
  GST_BUFFER_PTS(buffer) = to_clock_time(packet.time - origin_);
  GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
  gst_app_src_push_buffer(GST_APP_SRC(source_), buffer);
}

void Clip::close() {
  if (!std::exchange(closed_, true) && source_ != nullptr) gst_app_src_end_of_stream(GST_APP_SRC(source_));
}

bool Clip::finished(std::chrono::milliseconds patience) {
  check(patience);
  return closed_ && (!pipeline_ || pipeline_->ended());
}

void Clip::check(std::chrono::milliseconds patience) {
  const auto problem = pipeline_ && !pipeline_->ended() ? pipeline_->next_problem(patience) : std::nullopt;
  if (error_ != 0) {
    errno = error_;
    fail_to_write(path_);
  }
  if (problem && problem->fatal)
    throw std::runtime_error(fmt::format("cannot record '{}': {}", path_.string(), problem->text));
}

GstPadProbeReturn Clip::on_output(GstPadProbeInfo* probe) {
  if (GST_IS_BUFFER(probe->data)) {
    store(GST_PAD_PROBE_INFO_BUFFER(probe));
  } else if (GST_IS_QUERY(probe->data)) {
    if (GST_QUERY_TYPE(probe->data) != GST_QUERY_SEEKING) return GST_PAD_PROBE_OK;
    gst_query_set_seeking(GST_PAD_PROBE_INFO_QUERY(probe), GST_FORMAT_BYTES, TRUE, 0, -1);
    return GST_PAD_PROBE_HANDLED;
  } else if (GST_EVENT_TYPE(probe->data) == GST_EVENT_SEGMENT) {
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(GST_PAD_PROBE_INFO_EVENT(probe), &segment);
    if (segment->format == GST_FORMAT_BYTES) position_ = static_cast<off_t>(segment->start);
  } else if (GST_EVENT_TYPE(probe->data) == GST_EVENT_EOS) {
    sync();
  }
  return GST_PAD_PROBE_OK;
}

void Clip::store(GstBuffer* buffer) {
  GstMapInfo bytes;
  if (error_ != 0 || gst_buffer_map(buffer, &bytes, GST_MAP_READ) == FALSE) return;
  for (gsize done = 0; done < bytes.size && error_ == 0;) {
    const ssize_t written = pwrite(descriptor_, bytes.data + done, bytes.size - done, position_);
    if (written < 0) {
      error_ = errno;
    } else {
      done += written;
      position_ += written;
    }
  }
  gst_buffer_unmap(buffer, &bytes);
  if (std::chrono::steady_clock::now() >= next_sync_) sync();
}

void Clip::sync() {
  if (next_sync_ == decltype(next_sync_){}) sync_folder(path_.parent_path());
  next_sync_ = std::chrono::steady_clock::now() + kSyncInterval;
  if (fdatasync(descriptor_) != 0 && error_ == 0) error_ = errno;
}

}  // namespace rpca::cli
