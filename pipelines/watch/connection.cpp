#include "watch/connection.hpp"

#include <fmt/core.h>
#include <gst/app/gstappsink.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

namespace rpca::cli {
namespace {

constexpr GstClockTime kMoment = 50 * GST_MSECOND;
// Frames that may wait for the decoder. Past that, the rest of a group of pictures is recorded but not decoded.
constexpr guint kMaxBacklog = 50;
constexpr std::size_t kMaxPacketBytes = std::size_t{64} << 20;
// A camera may be minutes from its next key frame.
constexpr std::chrono::seconds kLongestKeyInterval{180};

struct Encoding {
  std::string_view name;
  const char* unpack;  ///< from RTP to whole frames, in the form that Matroska stores
};

// Going by way of a byte stream leaves the parameter sets in the frames. Some cameras change them at any key frame, and
// a recording can then go on under its first header.
constexpr std::array kEncodings{
    Encoding{"H264",
             "rtph264depay ! video/x-h264,stream-format=byte-stream,alignment=au ! h264parse config-interval=-1 ! "
             "capsfilter caps=video/x-h264,stream-format=avc,alignment=au"},
    Encoding{"H265",
             "rtph265depay ! video/x-h265,stream-format=byte-stream,alignment=au ! h265parse config-interval=-1 ! "
             "capsfilter caps=video/x-h265,stream-format=hvc1,alignment=au"},
    Encoding{"JPEG", "rtpjpegdepay"},
    Encoding{"MP4V-ES", "rtpmp4vdepay ! mpeg4videoparse"},
    Encoding{"VP8", "rtpvp8depay"},
    Encoding{"VP9", "rtpvp9depay"},
};

std::string describe_pipeline(Address::Kind kind) {
  const char* source = "v4l2src name=source ! image/jpeg;video/x-raw !";
  if (kind == Address::Kind::kRtsp) source = "rtspsrc name=source latency=200 udp-reconnect=false tcp-timeout=0";
  if (kind == Address::Kind::kHttp) {
    source =
        "souphttpsrc name=source is-live=true retries=0 timeout=0 iradio-mode=false ! multipartdemux ! "
        "image/jpeg;image/jpg ! capssetter join=false replace=true caps=image/jpeg !";
  }
  return fmt::format(
      "{} queue name=backlog max-size-buffers=0 max-size-bytes=0 max-size-time=0 ! decodebin ! video/x-raw ! "
      "appsink name=sink sync=false async=false max-buffers=4 enable-last-sample=false",
      source);
}

std::string_view field(const GstCaps* caps, const char* name) {
  const char* value = gst_structure_get_string(gst_caps_get_structure(caps, 0), name);
  return value != nullptr ? value : "";
}

/// In lower case; empty if the server names none.
std::string content_type(const GstStructure* headers) {
  for (int i = 0; i < gst_structure_n_fields(headers); ++i) {
    const char* name = gst_structure_nth_field_name(headers, i);
    const char* value = gst_structure_get_string(headers, name);
    if (value != nullptr && g_ascii_strcasecmp(name, "Content-Type") == 0)
      return gst::TextPtr{g_ascii_strdown(value, -1)}.get();
  }
  return {};
}

}  // namespace

Connection::Connection(const Address& address, const Options& options)
    : address_{address},
      options_{options},
      pipeline_{describe_pipeline(address.kind)},
      backlog_{pipeline_.element("backlog")},
      sink_{pipeline_.element("sink")} {
  GstElement* source = pipeline_.element("source");
  g_object_set(source, address.kind == Address::Kind::kDevice ? "device" : "location", address.location.c_str(),
               nullptr);
  if (!address.user.empty()) {
    g_object_set(source, "user-id", address.user.c_str(), "user-pw", address.password.c_str(), nullptr);
  }
  if (address.kind == Address::Kind::kRtsp) {
    // Schemes such as rtspu:// name their transport themselves.
    if (address.location.starts_with("rtsp://")) {
      gst_util_set_object_arg(G_OBJECT(source), "protocols", options.udp ? "udp+udp-mcast" : "tcp");
    }
    const auto select = +[](Connection* self, guint, GstCaps* caps) { return self->select_stream(caps); };
    const auto link = +[](Connection* self, GstPad* pad) { self->link_stream(pad); };
    g_signal_connect_swapped(source, "select-stream", G_CALLBACK(select), this);
    g_signal_connect_swapped(source, "pad-added", G_CALLBACK(link), this);
  }
  if (address.kind == Address::Kind::kHttp) {
    const auto on_event = +[](GstPad*, GstPadProbeInfo* probe, gpointer self) {
      static_cast<Connection*>(self)->read_headers(GST_PAD_PROBE_INFO_EVENT(probe));
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_PAD(source->srcpads->data), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, this, nullptr);
  }
  const auto on_buffer = +[](GstPad* pad, GstPadProbeInfo* probe, gpointer self) {
    return static_cast<Connection*>(self)->on_packet(pad, probe);
  };
  gst_pad_add_probe(GST_PAD(backlog_->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, on_buffer, this, nullptr);
  pipeline_.play();
}

gst::SamplePtr Connection::poll() {
  gst::SamplePtr sample{gst_app_sink_try_pull_sample(GST_APP_SINK(sink_), kMoment)};
  if (sample) last_frame_ = Clock::now();
  check();
  if (!sample && pipeline_.ended()) throw ConnectionLost("it ended the stream");
  return sample;
}

void Connection::check() {
  std::optional<Pipeline::Problem> problem = pipeline_.next_problem();
  while (problem && !problem->fatal) problem = pipeline_.next_problem();
  // A fault of our own finding is the cause of any error that follows it.
  if (const std::scoped_lock lock{mutex_}; !fault_.empty()) throw ConnectionLost(fault_);
  if (problem) throw ConnectionLost(explain(*problem));
  const std::chrono::duration<double> timeout{options_.timeout};
  if (Clock::now() - last_data_.load() > timeout) {
    throw ConnectionLost(fmt::format("it sent no video for {} s", options_.timeout));
  }
  if (Clock::now() - last_frame_ > timeout + kLongestKeyInterval) throw ConnectionLost("its video cannot be decoded");
}

std::string Connection::explain(const Pipeline::Problem& problem) const {
  if (address_.kind == Address::Kind::kDevice) return problem.text;
  const auto is = [&](GstResourceError code) { return problem.domain == GST_RESOURCE_ERROR && problem.code == code; };
  if (is(GST_RESOURCE_ERROR_NOT_AUTHORIZED)) {
    if (address_.user.empty()) return "it wants a user name and a password; put the name in the address";
    return address_.password.empty() ? "it wants a password; give --password-file or set RPCA_PASSWORD"
                                     : "it refused the user name or the password";
  }
  if (is(GST_RESOURCE_ERROR_NOT_FOUND)) return "there is no stream at this address";
  if (address_.kind == Address::Kind::kHttp ? !answered_ : is(GST_RESOURCE_ERROR_OPEN_READ_WRITE)) {
    const bool secure = address_.location.starts_with("https") || address_.location.starts_with("rtsps");
    return secure ? "no connection could be made, or its certificate is not trusted" : "no connection could be made";
  }
  if (is(GST_RESOURCE_ERROR_READ) || is(GST_RESOURCE_ERROR_WRITE)) return "the connection broke";
  // A server's own words may quote the request.
  const bool quotes = problem.text.find_first_of("?=") != std::string::npos ||
                      (!address_.password.empty() && problem.text.find(address_.password) != std::string::npos);
  return quotes ? "it refused the request" : problem.text;
}

void Connection::fail(std::string why) {
  const std::scoped_lock lock{mutex_};
  fault_ = std::move(why);
}

gboolean Connection::select_stream(GstCaps* caps) {
  return field(caps, "media") == "video" && !offered_video_.exchange(true);
}

void Connection::link_stream(GstPad* pad) {
  const gst::CapsPtr caps{gst_pad_query_caps(pad, nullptr)};
  const std::string_view name = field(caps.get(), "encoding-name");
  const auto* encoding = std::ranges::find(kEncodings, name, &Encoding::name);
  GstElement* unpacker =
      encoding == kEncodings.end()
          ? nullptr
          : gst_parse_bin_from_description_full(encoding->unpack, TRUE, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr);
  if (unpacker == nullptr) {
    fail(fmt::format("it sends {} video, which is not supported or whose GStreamer plugin is missing", name));
    return;
  }
  gst_bin_add(GST_BIN(pipeline_.get()), unpacker);
  gst_element_link(unpacker, backlog_);
  gst_element_sync_state_with_parent(unpacker);
  gst_pad_link(pad, GST_PAD(unpacker->sinkpads->data));
}

void Connection::read_headers(GstEvent* event) {
  if (gst_event_has_name(event, "http-headers") == FALSE) return;
  const GValue* headers = gst_structure_get_value(gst_event_get_structure(event), "response-headers");
  const std::string type = content_type(gst_value_get_structure(headers));
  answered_ = true;
  if (type.starts_with("multipart/")) return;
  const bool is_page = type.starts_with("text/html");
  is_file_ = !is_page;
  fail(is_page ? "it is a web page; give the address of the stream itself" : "it answers with no MJPEG stream");
}

GstPadProbeReturn Connection::on_packet(GstPad* pad, GstPadProbeInfo* probe) {
  last_data_ = Clock::now();
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe);
  if (address_.kind == Address::Kind::kHttp) {
    probe->data = buffer = gst_buffer_make_writable(buffer);
    GST_BUFFER_PTS(buffer) = gst_element_get_current_running_time(backlog_);
  }

  gst::CapsPtr caps{gst_pad_get_current_caps(pad)};
  if (options_.keep_packets && caps && !gst_structure_has_name(gst_caps_get_structure(caps.get(), 0), "video/x-raw")) {
    g_autoptr(GstEvent) event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(event, &segment);
    const double time = to_seconds(gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer)));
    if (!std::isnan(time)) last_packet_time_ = time;
    keep({std::move(caps), gst::BufferPtr{gst_buffer_copy_deep(buffer)}, last_packet_time_});
  }

  // Without a key frame, decoders give grey or smeared pictures, which the model must not learn.
  guint waiting = 0;
  g_object_get(backlog_, "current-level-buffers", &waiting, nullptr);
  if (waiting >= kMaxBacklog) {
    awaiting_key_ = fell_behind_ = true;
  } else if (!GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT)) {
    awaiting_key_ = false;
  }
  return awaiting_key_ ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void Connection::keep(Packet packet) {
  const std::scoped_lock lock{mutex_};
  packet_bytes_ += packet.size();
  packets_.push_back(std::move(packet));
  for (; packet_bytes_ > kMaxPacketBytes; packets_.pop_front()) packet_bytes_ -= packets_.front().size();
}

std::optional<Packet> Connection::take_packet(double time) {
  const std::scoped_lock lock{mutex_};
  if (packets_.empty() || packets_.front().time > time) return std::nullopt;
  Packet packet = std::move(packets_.front());
  packets_.pop_front();
  packet_bytes_ -= packet.size();
  return packet;
}

double running_time(GstSample* sample) {
  return to_seconds(gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                GST_BUFFER_PTS(gst_sample_get_buffer(sample))));
}

}  // namespace rpca::cli
