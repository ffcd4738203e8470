#include "rig.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers(std::vector<std::string>& words) {
  std::vector<char*> result(words.size() + 1);
  std::ranges::transform(words, result.begin(), [](std::string& word) { return word.data(); });
  return result;
}

bool shows_intruder(const GstVideoInfo& info, GstBuffer* grey) {
  std::vector<std::uint8_t> pixels(info.size);
  gst_buffer_extract(grey, 0, pixels.data(), pixels.size());
  std::ptrdiff_t bright = 0;
  for (int y = 0; y < info.height; y += 4) {
    const std::uint8_t* row = &pixels[y * info.stride[0]];
    bright += std::count_if(row, row + info.width, [](int value) { return value > 190; });
  }
  return bright > 20;
}

}  // namespace

bool eventually(const std::function<bool()>& done, std::chrono::milliseconds patience) {
  // Counts pauses and not the clock, which also runs while the machine is suspended.
  // They start short, since most commands end within a tenth of a second.
  constexpr int kPausesPerStep = 50;
  constexpr int kLongestPause = 20;
  for (int pauses = 0; !done(); ++pauses) {
    if (patience.count() <= 0) return false;
    const std::chrono::milliseconds pause{std::min(2 + 3 * (pauses / kPausesPerStep), kLongestPause)};
    std::this_thread::sleep_for(pause);
    patience -= pause;
  }
  return true;
}

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return text.str();
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

Child::Child(std::vector<std::string> words, const fs::path& log, std::vector<std::string> variables) : log_{log} {
  variables.emplace_back("no_proxy=127.0.0.1");
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  const std::vector<char*> arguments = pointers(words);
  const std::vector<char*> environment = pointers(variables);
  const int out = open((log_ + ".out").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const int err = open((log_ + ".err").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  pid_ = fork();
  if (pid_ == 0) {
    setpgid(0, 0);  // so that a script's children get its signals too
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    execvpe(arguments[0], arguments.data(), environment.data());
    _exit(127);
  }
  close(out);
  close(err);
  if (pid_ < 0) throw std::runtime_error("cannot start " + words[0]);
  setpgid(pid_, pid_);
}

Child::~Child() {
  signal(SIGKILL);
  exit_status();
}

void Child::signal(int number) {
  if (running()) killpg(pid_, number);
}

bool Child::running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

int Child::exit_status() {
  return eventually([this] { return !running(); }) ? status_.value_or(-1) : -1;
}

Port::Port() : socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const int on = 1;
  setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
    throw std::runtime_error("no port is free on 127.0.0.1");
  }
  number_ = std::to_string(ntohs(address.sin_port));
}

Port::~Port() { close(socket_); }

// With GStreamer, which shares no code with the writer.
Playback play(const fs::path& file) {
  gst_init(nullptr, nullptr);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      ("filesrc name=file ! " + std::string{file.extension() == ".mp4" ? "qtdemux" : "matroskademux"} +
       " name=file-parts file-parts.video_0 ! decodebin name=decoder ! videoconvert ! video/x-raw,format=GRAY8 ! "
       "appsink name=sink sync=false")
          .c_str(),
      nullptr);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "file");
  g_autoptr(GstElement) decoder = gst_bin_get_by_name(GST_BIN(pipeline), "decoder");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_object_set(source, "location", file.c_str(), nullptr);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  Playback playback;
  while (GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 20 * GST_SECOND)) {
    GstVideoInfo info;
    gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    const GstClockTime time = gst_segment_to_stream_time(gst_sample_get_segment(sample), GST_FORMAT_TIME, buffer->pts);
    playback.length = static_cast<double>(time) / GST_SECOND;
    if (playback.frames++ == 0) {
      playback.width = info.width;
      g_autoptr(GstCaps) caps = gst_pad_get_current_caps(GST_PAD(decoder->sinkpads->data));
      playback.codec = gst_structure_get_name(gst_caps_get_structure(caps, 0));
      gint64 duration = 0;
      gst_element_query_duration(sink, GST_FORMAT_TIME, &duration);
      playback.stated_length = static_cast<double>(std::max<gint64>(duration, 0)) / GST_SECOND;
    }
    if (shows_intruder(info, buffer)) {
      if (playback.intruder_enters < 0) playback.intruder_enters = playback.length;
      playback.intruder_leaves = playback.length;
    }
    gst_sample_unref(sample);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return playback;
}

bool is_complete(const fs::path& file) {
  const std::string bytes = contents(file);
  if (file.extension() == ".mp4") return occurrences(bytes, "stco") > 0 && occurrences(bytes, "mvex") == 0;
  const std::size_t segment = bytes.find("\x18\x53\x80\x67");
  return segment != std::string::npos && bytes.substr(segment + 5, 2) == std::string(2, '\0');
}

WithFolder::WithFolder() : folder{fs::path{testing::TempDir()} / ("rpca-watch-" + std::to_string(getpid()))} {
  fs::create_directories(folder);
}

WithFolder::~WithFolder() { fs::remove_all(folder); }

std::vector<fs::path> WithFolder::recordings() const {
  std::error_code none_yet;
  std::vector<fs::path> files{fs::directory_iterator{clips, none_yet}, {}};
  std::erase_if(files, [](const fs::path& file) {
    return file.extension() != ".mp4" && file.extension() != ".mkv" && file.extension() != ".webm";
  });
  std::ranges::sort(files, {}, &fs::path::stem);
  return files;
}

}  // namespace rpca::test
