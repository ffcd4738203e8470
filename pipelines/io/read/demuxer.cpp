#include "io/read/demuxer.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <net/if.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <span>
#include <thread>
#include <utility>

namespace rpca::io {
namespace {

using Kind = Address::Kind;

constexpr int kPollMilliseconds = 50;
constexpr std::int64_t kMostDownloadedBytes = 64 << 20;
constexpr double kGoodbyeSeconds = 0.5;
constexpr const char* kWantsY4m = "a pipe must carry video, such as Y4M from ffmpeg -f yuv4mpegpipe";

// The size of the segment that follows the header, which muxers give eight bytes and fill in last.
std::int64_t matroska_bytes(AVIOContext* bytes) {
  std::string head(128, '\0');
  avio_read(bytes, reinterpret_cast<std::uint8_t*>(head.data()), static_cast<int>(head.size()));
  avio_seek(bytes, 0, SEEK_SET);
  const std::size_t at = head.find(std::string_view{"\x18\x53\x80\x67\x01\x00", 6});
  constexpr std::size_t kFieldBytes = 12;
  if (at > head.size() - kFieldBytes) return 0;
  std::int64_t size = 0;
  for (const unsigned char byte : head.substr(at + 6, 6)) size = size << 8 | byte;
  return size + static_cast<std::int64_t>(at + kFieldBytes);
}

}  // namespace

std::string describe_silence(double seconds) { return fmt::format("it sent no video for {} s", seconds); }

Demuxer::Demuxer(Address address, const ReadOptions& options)
    : address_{std::move(address)},
      stop_{options.stop},
      timeout_{options.timeout},
      certificate_{options.certificate},
      certificate_name_{options.certificate_name} {
  silence_ffmpeg();
  const auto give_up = [](void* self) {
    return static_cast<Demuxer*>(self)->stop_() || static_cast<Demuxer*>(self)->timed_out() ? 1 : 0;
  };
  interrupt_ = {give_up, this};
  // After the handshake the tunnel's thread asks, and that one never waits.
  const auto give_up_handshake = [](void* self) {
    const auto& demuxer = *static_cast<Demuxer*>(self);
    return demuxer.shaking_hands_ ? demuxer.interrupt_.callback(self) : 0;
  };
  handshake_interrupt_ = {give_up_handshake, this};
}

Demuxer::~Demuxer() {
  // A camera that is not told keeps the session, and has room for few.
  stop_ = [] { return false; };
  start_waiting(kGoodbyeSeconds);
  avformat_close_input(&context_);
  tunnel_.reset();
  avio_closep(&http_bytes_);
  if (descriptor_ >= 0) close(descriptor_);
}

void Demuxer::start_waiting(double seconds) { deadline_ = Clock::now() + std::chrono::duration<double>{seconds}; }

std::string Demuxer::allowed_protocols() const {
  // A playlist may name other files, but a pipe has no folder for them.
  if (address_.kind == Kind::kPath)
    return path_bytes_->seekable != 0 ? "protocol_whitelist=file" : "protocol_whitelist=none";
  // Without tls, which a redirection would otherwise reach unchecked.
  if (address_.kind == Kind::kRtsp) return "protocol_whitelist=tcp,udp,rtp,http";
  return "icy=0 protocol_whitelist=http,https,httpproxy,crypto,ftp,rtmp,srt,tcp,tls,udp,rtp";
}

void Demuxer::add_rules(AVDictionary** options) const {
  av_dict_set(options, "tls_verify", "1", 0);
  if (!certificate_.empty()) av_dict_set(options, "ca_file", certificate_.c_str(), 0);
  if (!certificate_name_.empty()) av_dict_set(options, "verifyhost", certificate_name_.c_str(), 0);
  // FFmpeg understands few of the ways in which no_proxy is written. Any proxy that is no http:// address means none.
  const bool sealed = address_.url.starts_with("https:") && address_.user.empty();
  if (address_.kind == Kind::kRtsp || (address_.is_private() && !sealed)) av_dict_set(options, "http_proxy", "none", 0);
}

// Through a descriptor, so that FFmpeg reads nothing into the name, and a silent pipe can be given up.
void Demuxer::open_path() {
  // O_NONBLOCK, because opening a pipe would otherwise wait for its writer.
  descriptor_ =
      address_.url == "-" ? dup(STDIN_FILENO) : ::open(address_.url.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) throw AvError{AVERROR(errno)};
  if (isatty(descriptor_) == 1) throw std::runtime_error(kWantsY4m);
  const bool seekable = S_ISREG(status.st_mode) && address_.url != "-";
  if (seekable && status.st_size == 0) throw std::runtime_error("the file is empty");
  read_from_descriptor(seekable);
}

void Demuxer::download() {
  descriptor_ = memfd_create("download", MFD_CLOEXEC);
  std::array<std::uint8_t, 1 << 16> bytes{};
  for (int count = 0; (count = avio_read(http_bytes_, bytes.data(), bytes.size())) > 0; start_waiting(timeout_)) {
    if (write(descriptor_, bytes.data(), count) != count) throw AvError{AVERROR(errno)};
  }
  lseek(descriptor_, 0, SEEK_SET);
  read_from_descriptor(true);
}

void Demuxer::read_from_descriptor(bool seekable) {
  const auto read =
      +[](void* self, std::uint8_t* bytes, int count) { return static_cast<Demuxer*>(self)->read_path(bytes, count); };
  const auto seek = +[](void* self, std::int64_t offset, int whence) -> std::int64_t {
    // For AVSEEK_SIZE this fails, and FFmpeg then seeks to the end.
    const off_t place = lseek(static_cast<Demuxer*>(self)->descriptor_, offset, whence);
    return place < 0 ? AVERROR(errno) : place;
  };
  path_bytes_ = byte_stream(this, read, nullptr, seekable ? seek : nullptr);
}

int Demuxer::read_path(std::uint8_t* bytes, int count) {
  while (!stop_()) {
    pollfd readable{descriptor_, POLLIN, 0};
    if (poll(&readable, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t got = ::read(descriptor_, bytes, count);
    return got > 0 ? static_cast<int>(got) : got == 0 ? AVERROR_EOF : AVERROR(errno);
  }
  return AVERROR_EXIT;
}

// With OpenSSL, FFmpeg does not compare a certificate with an IP address, so anyone's from any authority would pass.
void Demuxer::require_name_check() const {
  if (!certificate_.empty() || std::strstr(avformat_configuration(), "--enable-gnutls") != nullptr) return;
  std::array<char, INET6_ADDRSTRLEN + IF_NAMESIZE> host{};
  av_url_split(nullptr, 0, nullptr, 0, host.data(), host.size(), nullptr, nullptr, 0, address_.url.c_str());
  if (in_addr number{}; inet_aton(host.data(), &number) == 0 && std::strchr(host.data(), ':') == nullptr) return;
  throw std::runtime_error(
      "its certificate is not trusted, since this build of FFmpeg cannot match one to an IP address; give a host name "
      "or --certificate");
}

std::string Demuxer::request() {
  if (address_.url.starts_with("https:")) require_name_check();
  start_waiting(timeout_);
  const LogListener listener{notes_};
  AvOptions wishes{allowed_protocols()};
  add_rules(wishes.get());
  const int result = avio_open2(&http_bytes_, address_.url.c_str(), AVIO_FLAG_READ, &interrupt_, wishes.get());
  if (result < 0) fail(result, true);
  std::uint8_t* stated = nullptr;
  av_opt_get(http_bytes_, "mime_type", AV_OPT_SEARCH_CHILDREN, &stated);
  std::string type = stated != nullptr ? reinterpret_cast<const char*>(stated) : "";
  av_free(stated);
  for (char& c : type) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return type;
}

std::string_view Demuxer::read_answer() {
  answer_.resize(1 << 16);
  auto* room = reinterpret_cast<std::uint8_t*>(answer_.data());
  const int count = avio_read_partial(http_bytes_, room, static_cast<int>(answer_.size()));
  if (count > 0) return {answer_.data(), static_cast<std::size_t>(count)};
  const int error = http_bytes_->error;
  // FFmpeg calls it an error when an answer that states no length ends.
  if (error == 0 || (error == AVERROR(EIO) && avio_size(http_bytes_) < 0)) return {};
  fail(error, false);
}

// FFmpeg takes the transport as an option, and not as a letter of the scheme.
std::string Demuxer::rtsp_url() {
  const std::string& url = address_.url;
  const std::size_t start = url.find("://") + 3;
  if (url.starts_with("rtsph") && address_.is_private() && std::getenv("http_proxy") != nullptr) {
    throw std::runtime_error("rtsph:// would take the password to the proxy; unset http_proxy");
  }
  if (!url.starts_with("rtsps")) return "rtsp://" + url.substr(start);

  constexpr int kUsualPort = 322;
  require_name_check();
  const std::size_t host = address_.user.empty() ? start : url.find('@') + 1;
  const std::size_t path = std::min(url.find_first_of("/?#", host), url.size());
  std::string server = url.substr(host, path - host);
  if (server.find(':', server.rfind(']') + 1) == std::string::npos) server += fmt::format(":{}", kUsualPort);
  AvOptions wishes{"protocol_whitelist=tcp,tls"};
  add_rules(wishes.get());
  AVIOContext* secure = nullptr;
  const int result = avio_open2(&secure, ("tls://" + server).c_str(), AVIO_FLAG_READ_WRITE | AVIO_FLAG_NONBLOCK,
                                &handshake_interrupt_, wishes.get());
  shaking_hands_ = false;
  if (result < 0) fail(result, true);
  return fmt::format("rtsp://{}127.0.0.1:{}{}", url.substr(start, host - start), tunnel_.emplace(secure).port(),
                     url.substr(path));
}

void Demuxer::open(const char* format, const std::string& options) {
  if (address_.kind == Kind::kDevice) avdevice_register_all();
  if (address_.kind == Kind::kPath) open_path();
  if (address_.kind == Kind::kHttp && http_bytes_ == nullptr) request();
  start_waiting(timeout_);
  AVIOContext* bytes = path_bytes_ ? path_bytes_.get() : http_bytes_;
  const LogListener listener{notes_};
  const std::string url = path_bytes_                    ? "file:" + address_.url
                          : address_.kind == Kind::kRtsp ? rtsp_url()
                                                         : address_.url;
  const AVInputFormat* kind = format != nullptr ? av_find_input_format(format) : nullptr;
  if (kind == nullptr && bytes != nullptr) {
    const int result = av_probe_input_buffer2(bytes, &kind, url.c_str(), nullptr, 0, 0);
    if (result == AVERROR_INVALIDDATA) {
      throw std::runtime_error(path_bytes_ && bytes->seekable == 0 ? kWantsY4m
                                                                   : "it is no kind of video that FFmpeg knows");
    }
    if (result < 0) fail(result, false);
    if (std::string_view{kind->name}.starts_with("matroska")) stated_bytes_ = matroska_bytes(bytes);
    // The index of an MP4 file may come last, and this server cannot go back from there.
    const std::int64_t size = bytes == http_bytes_ && bytes->seekable == 0 ? avio_size(bytes) : 0;
    if (size > 0 && size <= kMostDownloadedBytes && std::string_view{kind->name}.starts_with("mov")) download();
  }

  context_ = own(avformat_alloc_context()).release();
  context_->pb = path_bytes_ ? path_bytes_.get() : bytes;
  context_->interrupt_callback = interrupt_;
  context_->opaque = this;
  if (address_.kind == Kind::kDevice) context_->flags |= AVFMT_FLAG_NONBLOCK;
  // The parts of a playlist do not inherit the rules.
  plain_open_ = std::exchange(context_->io_open, [](AVFormatContext* file, AVIOContext** part, const char* name,
                                                    int flags, AVDictionary** wishes) {
    AvOptions none{""};
    if (wishes == nullptr) wishes = none.get();
    static_cast<Demuxer*>(file->opaque)->add_rules(wishes);
    return static_cast<Demuxer*>(file->opaque)->plain_open_(file, part, name, flags, wishes);
  });
  AvOptions wishes{allowed_protocols() + " " + options};
  add_rules(wishes.get());
  const int result = avformat_open_input(&context_, url.c_str(), kind, wishes.get());
  if (result >= 0) return;
  if (bytes == nullptr || bytes->error < 0) fail(result, bytes == nullptr);
  throw std::runtime_error("its header or index is cut off or damaged, or asks for what is not supported");
}

void Demuxer::look_ahead() {
  start_waiting(timeout_);
  avformat_find_stream_info(context_, nullptr);  // where it fails, reading says why
}

const AVStream& Demuxer::video() const {
  if (is_tiled(*context_)) throw std::runtime_error("it is a photo in tiles, which is not supported");
  for (const AVStream* stream : std::span{context_->streams, context_->nb_streams}) {
    // FFmpeg would show an album's cover, and scroll a text file.
    const bool is_video =
        stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && stream->codecpar->codec_id != AV_CODEC_ID_ANSI;
    if (is_video && (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0) return *stream;
  }
  throw std::runtime_error("it has no video");
}

const AVStream* Demuxer::sound() const {
  for (const AVStream* stream : std::span{context_->streams, context_->nb_streams}) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) return stream;
  }
  return nullptr;
}

Owned<AVPacket> Demuxer::read() {
  const LogListener listener{notes_};
  start_waiting(timeout_);
  Owned<AVPacket> packet = own(av_packet_alloc());
  int result = 0;
  while ((result = av_read_frame(context_, packet.get())) == AVERROR(EAGAIN) && !stop_() && !timed_out()) {
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  if (result >= 0) return packet;
  // A bare stream has no mark for its end, so whatever follows its last frame is one.
  const bool ran_out = result == AVERROR_INVALIDDATA && (context_->iformat->flags & AVFMT_NOTIMESTAMPS) != 0 &&
                       avio_feof(context_->pb) != 0;
  if ((result == AVERROR_EOF || ran_out) && !timed_out()) return nullptr;
  fail(result, false);
}

bool Demuxer::seek(const AVStream& stream, std::int64_t stamp) {
  start_waiting(timeout_);
  return av_seek_frame(context_, stream.index, stamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

void Demuxer::fail(int code, bool connecting) const {
  if (code == AVERROR_HTTP_UNAUTHORIZED || code == AVERROR_HTTP_FORBIDDEN) throw LoginRefused(explain_refusal());
  throw std::runtime_error(explain(code, connecting));
}

std::string Demuxer::explain_refusal() const {
  if (!notes_.digest.empty() && !notes_.digest.starts_with("MD5")) {
    return fmt::format("it asks for a digest login with {}, which FFmpeg lacks; set its digest algorithm to MD5",
                       notes_.digest);
  }
  if (address_.user.empty() && !address_.is_private())
    return "it wants a user name and a password; put the name in the address";
  if (!address_.user.empty() && address_.password.empty())
    return "it wants a password; give --password-file or set RPCA_PASSWORD";
  return "it refused the user name or the password";
}

std::string Demuxer::explain(int code, bool connecting) const {
  if (timed_out()) return describe_silence(timeout_);
  if (address_.kind == Kind::kPath) return fmt::format("it is cut off or damaged ({})", av_error_text(code));
  if (address_.kind == Kind::kDevice) return av_error_text(code);
  if (code == AVERROR_INVALIDDATA && http_bytes_ != nullptr && http_bytes_->seekable == 0 &&
      avio_size(http_bytes_) > 0) {
    return "it is cut off, or needs a server that can send parts of a file";
  }
  if (code == AVERROR_HTTP_NOT_FOUND) return "there is no stream at this address";
  if (code == AVERROR_PROTOCOL_NOT_FOUND || (connecting && code == AVERROR(EINVAL)))
    return "such an address is not supported";
  constexpr int kLastErrno = 4095;  // FFmpeg's own codes lie beyond
  if (code < AVERROR(kLastErrno)) return av_error_text(code);
  if (!connecting) return "the connection broke";
  const bool secure = address_.url.starts_with("https") || address_.url.starts_with("rtsps");
  // A host that is unknown gives the same code as a certificate that is refused.
  if (!secure || tunnel_ || code != AVERROR(EIO)) return "no connection could be made";
  return "no connection could be made, or its certificate is not trusted or is for another name; see --certificate";
}

}  // namespace rpca::io
