// A network camera on 127.0.0.1, in a process of its own so that tests can kill it and freeze it.
//
//   test-camera h264|reordered|h265|jpeg|vp8|http PORT WIDTH HEIGHT [lossy] [fickle] [misspelt] [udp-only]
//   [esp32] [password=TEXT]
//
// All but `http` are RTSP. That one also has /snapshot. The user is "admin". It prints "ready" once it listens,
// "streaming" with each client's first frame, "second" for each second of frames, and "warm" after two. After SIGUSR1
// an intruder crosses the picture. A fickle camera changes its parameter sets meanwhile.

#include <gio/gio.h>
#include <gst/app/gstappsink.h>
#include <gst/rtsp-server/rtsp-server.h>
#include <gst/video/video.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <random>
#include <string>
#include <string_view>

#include "ground.hpp"

namespace {

constexpr int kWalkFrames = 24;
constexpr guint64 kWarmUpFrames = 45;
constexpr unsigned kOnePacketIn = 10;

struct Setup {
  std::string codec;
  std::string port;
  std::string size;
  bool lossy = false;
  bool fickle = false;
  bool misspelt = false;  // image/jpg, as some cameras have it
  bool udp_only = false;
  bool esp32 = false;  // the boundary follows each picture, and all comes in chunks
  std::string password{};
};

Setup setup;
std::atomic<int> steps_left{0};
std::atomic<guint64> frames_sent{0};

void announce(const char* line) {
  std::puts(line);
  static_cast<void>(std::fflush(stdout));
}

void change_aspect(GstPad* sensor) {
  g_autoptr(GstCaps) current = gst_pad_get_current_caps(sensor);
  g_autoptr(GstCaps) caps = gst_caps_copy(current);
  gst_caps_set_simple(caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, 4, 3, nullptr);
  g_object_set(GST_PAD_PARENT(GST_PAD_PEER(sensor)), "caps", caps, nullptr);
}

GstPadProbeReturn paint(GstPad* pad, GstPadProbeInfo* probe, gpointer /*data*/) {
  GstCaps* caps = gst_pad_get_current_caps(pad);
  GstVideoInfo info;
  gst_video_info_from_caps(&info, caps);
  gst_caps_unref(caps);
  GstBuffer* buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe));
  probe->data = buffer;
  if (GST_BUFFER_OFFSET(buffer) == 0) announce("streaming");
  if (GST_BUFFER_OFFSET(buffer) == kWarmUpFrames) announce("warm");
  if (GST_BUFFER_OFFSET(buffer) % 20 == 19) announce("second");
  frames_sent = GST_BUFFER_OFFSET(buffer);

  const int step = steps_left > 0 ? steps_left-- : 0;
  if (setup.fickle && step == kWalkFrames / 2) change_aspect(pad);
  const int left = info.width * 3 / 4 * (kWalkFrames - step) / kWalkFrames;
  std::minstd_rand noise{GST_BUFFER_OFFSET(buffer) + 1};
  GstVideoFrame frame;
  gst_video_frame_map(&frame, &info, buffer, GST_MAP_WRITE);
  for (int y = 0; y < info.height; ++y) {
    guint8* row = static_cast<guint8*>(frame.data[0]) + (y * frame.info.stride[0]);
    const bool crossed = step > 0 && y >= info.height / 2 && y < info.height * 7 / 8;
    for (int x = 0; x < info.width; ++x) {
      const bool intruder = crossed && x >= left && x < left + (info.width / 8);
      row[x] = (intruder ? 215 : rpca::test::ground(x, y)) + (noise() % 3);
    }
  }
  gst_video_frame_unmap(&frame);
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn lose_packets(GstPad* /*pad*/, GstPadProbeInfo* probe, gpointer /*data*/) {
  static unsigned count = 0;
  const auto lose = [] {
    // For a second after the warm-up.
    if (frames_sent < kWarmUpFrames || frames_sent >= kWarmUpFrames + 20 || ++count % kOnePacketIn != 0) return false;
    announce("lost a packet");
    return true;
  };
  if ((probe->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) return lose() ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  GstBufferList* list = gst_buffer_list_make_writable(GST_PAD_PROBE_INFO_BUFFER_LIST(probe));
  probe->data = list;
  for (guint left = gst_buffer_list_length(list); left > 0; --left) {
    if (lose()) gst_buffer_list_remove(list, left - 1, 1);
  }
  return gst_buffer_list_length(list) > 0 ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

void add_probe(GstElement* bin, const char* name, int type, GstPadProbeCallback callback) {
  GstElement* element = gst_bin_get_by_name(GST_BIN(bin), name);
  GstPad* pad = gst_element_get_static_pad(element, "src");
  gst_pad_add_probe(pad, static_cast<GstPadProbeType>(type), callback, nullptr, nullptr);
  gst_object_unref(pad);
  gst_object_unref(element);
}

std::string sensor() {
  return "videotestsrc name=sensor is-live=true pattern=black ! video/x-raw,format=I420,framerate=20/1," + setup.size;
}

void on_media(GstRTSPMediaFactory* /*factory*/, GstRTSPMedia* media, gpointer /*data*/) {
  GstElement* bin = gst_rtsp_media_get_element(media);
  add_probe(bin, "sensor", GST_PAD_PROBE_TYPE_BUFFER, paint);
  if (setup.lossy) add_probe(bin, "pay0", GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST, lose_packets);
  gst_object_unref(bin);
}

void require_password(GstRTSPServer* server, GstRTSPMediaFactory* factory) {
  GstRTSPAuth* auth = gst_rtsp_auth_new();
  gst_rtsp_auth_set_supported_methods(auth, GST_RTSP_AUTH_DIGEST);
  gst_rtsp_auth_add_digest(auth, "admin", setup.password.c_str(),
                           gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, "viewer", nullptr));
  gst_rtsp_server_set_auth(server, auth);
  gst_rtsp_media_factory_add_role(factory, "viewer", GST_RTSP_PERM_MEDIA_FACTORY_ACCESS, G_TYPE_BOOLEAN, TRUE,
                                  GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT, G_TYPE_BOOLEAN, TRUE, nullptr);
}

bool listen_rtsp() {
  const std::map<std::string, std::string> encoders{
      {"h264", "x264enc tune=zerolatency speed-preset=ultrafast key-int-max=10 threads=1 ! rtph264pay mtu=500"},
      {"reordered",
       "x264enc tune=zerolatency speed-preset=superfast bframes=2 b-adapt=false key-int-max=10 threads=1 ! "
       "video/x-h264,profile=main ! rtph264pay"},
      {"h265", "x265enc tune=zerolatency speed-preset=ultrafast key-int-max=10 ! rtph265pay"},
      {"jpeg", "jpegenc ! rtpjpegpay"},
      {"vp8", "vp8enc deadline=1 keyframe-max-dist=10 ! rtpvp8pay"}};
  // Most cameras have a microphone.
  const std::string launch = "( " + sensor() + " ! " + encoders.at(setup.codec) +
                             " name=pay0 audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay1 )";
  GstRTSPServer* server = gst_rtsp_server_new();
  gst_rtsp_server_set_address(server, "127.0.0.1");
  gst_rtsp_server_set_service(server, setup.port.c_str());
  GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
  gst_rtsp_media_factory_set_launch(factory, launch.c_str());
  if (setup.udp_only) gst_rtsp_media_factory_set_protocols(factory, GST_RTSP_LOWER_TRANS_UDP);
  if (!setup.password.empty()) require_password(server, factory);
  g_signal_connect(factory, "media-configure", G_CALLBACK(on_media), nullptr);
  gst_rtsp_mount_points_add_factory(gst_rtsp_server_get_mount_points(server), "/video", factory);
  return gst_rtsp_server_attach(server, nullptr) != 0;
}

bool send(GOutputStream* out, std::string_view bytes) {
  return g_output_stream_write_all(out, bytes.data(), bytes.size(), nullptr, nullptr, nullptr) != 0;
}

bool send_part(GOutputStream* out, const std::string& jpeg) {
  const std::string part = "Content-Type: image/" + std::string{setup.misspelt ? "jpg" : "jpeg"} +
                           "\r\nContent-Length: " + std::to_string(jpeg.size()) + "\r\n\r\n" + jpeg + "\r\n";
  if (!setup.esp32) return send(out, "--frame\r\n" + part);
  const std::string chunk = part + "--frame\r\n";
  g_autofree gchar* size = g_strdup_printf("%zx\r\n", chunk.size());
  return send(out, size + chunk + "\r\n");
}

void send_jpegs(GOutputStream* out, bool only_one) {
  GstElement* pipeline = gst_parse_launch((sensor() + " ! jpegenc ! appsink name=out").c_str(), nullptr);
  add_probe(pipeline, "sensor", GST_PAD_PROBE_TYPE_BUFFER, paint);
  GstElement* sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const std::string type = only_one ? "image/jpeg" : "multipart/x-mixed-replace; boundary=frame";
  const std::string coding = setup.esp32 ? "Transfer-Encoding: chunked\r\n" : "";
  bool open = send(out, "HTTP/1.1 200 OK\r\nContent-Type: " + type + "\r\n" + coding + "\r\n");
  while (open) {
    GstSample* sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
    std::string jpeg(gst_buffer_get_size(gst_sample_get_buffer(sample)), '\0');
    gst_buffer_extract(gst_sample_get_buffer(sample), 0, jpeg.data(), jpeg.size());
    gst_sample_unref(sample);
    if (only_one) send(out, jpeg);
    open = !only_one && send_part(out, jpeg);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(sink);
  gst_object_unref(pipeline);
}

gboolean answer(GThreadedSocketService* /*service*/, GSocketConnection* client, GObject* /*source*/,
                gpointer /*data*/) {
  std::string request;
  GInputStream* in = g_io_stream_get_input_stream(G_IO_STREAM(client));
  for (char letter = 0; !request.ends_with("\r\n\r\n") && g_input_stream_read(in, &letter, 1, nullptr, nullptr) == 1;) {
    request += letter;
  }
  const std::string login = "admin:" + setup.password;
  gchar* token = g_base64_encode(reinterpret_cast<const guchar*>(login.data()), login.size());
  const bool admitted = setup.password.empty() || request.find(token) != std::string::npos;
  g_free(token);

  GOutputStream* out = g_io_stream_get_output_stream(G_IO_STREAM(client));
  if (!admitted) {
    send(out, "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"camera\"\r\nContent-Length: 0\r\n\r\n");
  } else if (request.starts_with("GET /video")) {
    send_jpegs(out, false);
  } else if (request.starts_with("GET /snapshot")) {
    send_jpegs(out, true);
  } else if (request.starts_with("GET / ")) {
    send(out, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<html><body>Camera</body></html>");
  } else {
    send(out, "HTTP/1.0 404 Not Found\r\nContent-Length: 0\r\n\r\n");
  }
  return TRUE;
}

bool listen_http() {
  GSocketService* service = g_threaded_socket_service_new(-1);
  g_signal_connect(service, "run", G_CALLBACK(answer), nullptr);
  return g_socket_listener_add_address(G_SOCKET_LISTENER(service),
                                       g_inet_socket_address_new_from_string("127.0.0.1", std::stoi(setup.port)),
                                       G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, nullptr, nullptr, nullptr) != 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  gst_init(nullptr, nullptr);
  setup = {argv[1], argv[2], std::string{"width="} + argv[3] + ",height=" + argv[4]};
  for (int i = 5; i < argc; ++i) {
    const std::string_view word = argv[i];
    setup.lossy |= word == "lossy";
    setup.fickle |= word == "fickle";
    setup.misspelt |= word == "misspelt";
    setup.esp32 |= word == "esp32";
    setup.udp_only |= word == "udp-only";
    if (word.starts_with("password=")) setup.password = word.substr(std::strlen("password="));
  }
  static_cast<void>(std::signal(SIGUSR1, [](int) { steps_left = kWalkFrames; }));
  if (!(setup.codec == "http" ? listen_http() : listen_rtsp())) return 1;
  announce("ready");
  g_main_loop_run(g_main_loop_new(nullptr, FALSE));
}
