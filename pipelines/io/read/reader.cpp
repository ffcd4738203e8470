#include "io/read/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <iterator>
#include <utility>

#include "io/frames/convert.hpp"
#include "io/frames/worker.hpp"
#include "io/read/listing.hpp"
#include "io/read/source.hpp"
#include "io/read/stretch.hpp"

namespace rpca::io {
namespace {

constexpr std::size_t kMostAhead = 3;
constexpr double kLongestSoundLag = 2;  // seconds, behind the frames in a file

// FFmpeg would say only that the connection failed.
void check_certificate(const std::string& path) {
  std::ifstream file{path};
  if (!file) throw std::system_error(errno, std::generic_category(), fmt::format("the certificate '{}'", path));
  for (std::string line; std::getline(file, line);) {
    if (line.find("-----BEGIN CERTIFICATE-----") != std::string::npos) return;
  }
  throw std::runtime_error(
      fmt::format("'{0}' is no certificate in PEM format; openssl x509 -in '{0}' prints one", path));
}

std::unique_ptr<Source> open_source(const Address& address, const ReadOptions& options) {
  if (!options.certificate.empty()) check_certificate(options.certificate);
  if (address.kind != Address::Kind::kPath && options.more_locations.empty()) {
    std::unique_ptr<Source> camera = address.kind == Address::Kind::kRemote ? nullptr : open_camera(address, options);
    return camera ? std::move(camera) : open_video(address, options);
  }
  std::vector<std::string> locations{address.url};
  locations.insert(locations.end(), options.more_locations.begin(), options.more_locations.end());
  Listing listing = list_inputs(locations, options.prefer_videos);
  if (!listing.left_out.empty()) options.warn(fmt::format("'{}' is read without {}", address.name, listing.left_out));
  if (!listing.images.empty()) return open_images(std::move(listing.images), options);
  if (!listing.is_collection) return open_video(address, options);
  std::unique_ptr<Source> archive = open_archive(listing.videos, address.name, options);
  archive->facts.files.insert(archive->facts.files.end(), listing.thumbnails.begin(), listing.thumbnails.end());
  return archive;
}

std::string describe(const VideoFormat& format) {
  return fmt::format("{}x{} {}", format.width, format.height, format.pixel->name);
}

// What all sources have in common: reading ahead, the range, one format throughout, and saying how far a damaged one
// got.
class Excerpt final : public Reader {
 public:
  explicit Excerpt(ReadOptions options) : options_{std::move(options)}, worker_{options_.threads == 1 ? 0U : 1U} {
    options_.stop = [this, asked = options_.stop] { return closing_ || asked(); };
  }
  ~Excerpt() override { closing_ = true; }

  /// False if it was stopped first.
  bool open() {
    Address address = parse_address(options_.location, options_.password_file, kPasswordVariable, options_.password);
    if (!options_.more_locations.empty()) address.name += " ...";
    facts_.name = address.name;
    name_errors([&] {
      refuse_skimming_if(address.kind == Address::Kind::kRtsp || address.kind == Address::Kind::kDevice);
      source_ = open_source(address, options_);
      refuse_skimming_if(source_->facts.live);
      if (!options_.record_location.empty() && !source_->facts.live)
        throw std::runtime_error("only a camera can be recorded from a second stream");
      find_first();
      if (options_.width > 0) check_size(address, first_->format());
    });
    if (options_.stop()) return false;
    facts_ = source_->facts;
    facts_.several |= facts_.files.size() > 1;
    facts_.origin = first_->time;
    facts_.duration = std::min(facts_.duration, options_.end) - facts_.origin;
    info_ = first_->info();
    is_open_ = true;
    return true;
  }

  std::optional<VideoFrame> next() override {
    if (past_end_) return std::nullopt;
    std::optional<VideoFrame> frame = first_ ? std::exchange(first_, std::nullopt) : pull();
    if (!frame || frame->time >= options_.end - kRangeSlack) {
      past_end_ = true;
      const std::string damage = damage_;
      while (frame && facts_.sound && sound_time_ < options_.end && frame->time < options_.end + kLongestSoundLag) {
        frame = pull();
      }
      if (damage.empty() || options_.stop()) return std::nullopt;
      throw DamagedInput(fmt::format("'{}' is not whole: {}; got {} frame{}, up to {:.2f} s", facts_.name, damage,
                                     frames_, frames_ == 1 ? "" : "s", reached_));
    }
    frames_ += frames_in(*frame);
    reached_ = frame->time + frame->duration;
    if (!facts_.live) frame = conform(*frame);
    frame->time = in_whole_microseconds(frame->time - facts_.origin);
    return frame;
  }

  void skip_to(double time) override { jump(std::min(time + facts_.origin, options_.end)); }

  std::vector<Sound> take_sound() override {
    for (Sound& sound : sound_) sound.time -= facts_.origin;
    return std::exchange(sound_, {});
  }

  [[nodiscard]] Place place_of(double time) const override {
    time += facts_.origin;
    const auto next = std::ranges::upper_bound(spans_, time + kRangeSlack, {}, &Span::start);
    const Span& span = *(next == spans_.begin() ? next : next - 1);
    const double since = time - span.start;
    return {span.place.file, span.place.offset + since, span.place.time_of_day + since};
  }

  [[nodiscard]] const InputFacts& facts() const override { return facts_; }

 private:
  /// The frames that come from one file.
  struct Span {
    double start;
    Place place;
  };

  void name_errors(const std::function<void()>& step) const {
    const auto named = [this](const std::exception& error) {
      return fmt::format("cannot read '{}': {}", facts_.name, error.what());
    };
    try {
      step();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const LoginRefused& error) {
      throw LoginRefused(named(error));
    } catch (const std::exception& error) {
      if (!options_.stop()) throw std::runtime_error(named(error));
    }
  }

  void refuse_skimming_if(bool is_camera) const {
    if (is_camera && options_.key_frames_only)
      throw std::runtime_error("it is a camera, and --quick is for recordings");
  }

  void find_first() {
    first_ = pull();
    // A second early, for sound that the file holds ahead of its frames.
    if (first_ && options_.start > 1) jump(options_.start - 1);
    for (; first_ && first_->time < options_.start - kRangeSlack; first_ = pull()) {
      reached_ = first_->time + first_->duration;
      std::erase_if(sound_, [this](const Sound& sound) { return !(sound.time > options_.start - 1); });
    }
    if (first_ && first_->time < options_.end - kRangeSlack) return;
    if (first_) {
      throw std::runtime_error(
          fmt::format("it has no {}frame between --start and --end", first_->stretch ? "key " : ""));
    }
    if (!damage_.empty()) throw std::runtime_error(damage_);
    throw std::runtime_error(reached_ > 0 ? fmt::format("it ends at {:.2f} s, before --start", reached_)
                                          : "it has no frames");
  }

  // A driver takes the nearest size that it has.
  void check_size(const Address& address, const VideoFormat& format) const {
    if (format.width == options_.width && format.height == options_.height) return;
    const char* why = address.kind == Address::Kind::kDevice ? "is the nearest that it has"
                                                             : "only a V4L2 device can be asked to change";
    options_.warn(fmt::format("'{}' has the size {}x{}, which {}", address.name, format.width, format.height, why));
  }

  void jump(double time) {
    worker_.wait();
    if (past_end_ || ended_ || !source_->skip_to(time)) return;
    while (worker_.pending() > 0) worker_.drop();
    ahead_ = 0;  // a caller that jumps about wants few frames at each place
  }

  std::optional<VideoFrame> pull() {
    while (!ended_ && !options_.stop()) {
      while (worker_.pending() <= ahead_) worker_.push([this] { return source_->read(); });
      if (options_.threads != 1) ahead_ = std::min(ahead_ + 1, kMostAhead);
      Arrival arrival;
      const auto take = [&] { arrival = worker_.pop(); };
      is_open_ ? name_errors(take) : take();
      pass_on(arrival);
      if (!arrival.frame || arrival.frame->time <= last_time_) continue;
      last_time_ = arrival.frame->time;
      // The computer's clock may be set, and a camera's drifts.
      if (source_->facts.live) spans_.clear();
      const bool starts_over = !spans_.empty() && arrival.place.offset < kRangeSlack;
      if (spans_.empty() || starts_over || spans_.back().place.file != arrival.place.file)
        spans_.push_back({last_time_, arrival.place});
      return std::move(arrival.frame);
    }
    return std::nullopt;
  }

  void pass_on(Arrival& arrival) {
    if (!arrival.outage.empty() && !std::exchange(lost_, true)) options_.on_lost(arrival.outage);
    if (arrival.frame && std::exchange(lost_, false)) options_.on_back(source_->facts.name);
    if (!arrival.warning.empty()) options_.warn(arrival.warning);
    if (arrival.frame && !arrival.obstacle.empty() && !std::exchange(met_obstacle_, true)) {
      const std::string& name = arrival.place.file.empty() ? facts_.name : arrival.place.file;
      options_.warn(fmt::format("'{}' {}, so all of its frames are decoded from {:.1f} s on", name, arrival.obstacle,
                                arrival.place.offset));
    }
    for (Packet& packet : arrival.packets) options_.on_packet(std::move(packet));
    if (!arrival.sound.empty()) sound_time_ = arrival.sound.back().time;
    std::ranges::move(arrival.sound, std::back_inserter(sound_));
    if (arrival.duration > 0) facts_.duration = std::min(arrival.duration, options_.end) - facts_.origin;
    damage_ = arrival.damage;
    ended_ = arrival.ended;
  }

  VideoFrame conform(const VideoFrame& frame) {
    if (describe(frame.format()) != describe(info_.format) && !std::exchange(warned_, true)) {
      options_.warn(fmt::format("'{}' changes to {} at {:.2f} s; all frames are converted to {}", facts_.name,
                                describe(frame.format()), frame.time, describe(info_.format)));
    }
    return convert(frame, info_);
  }

  std::atomic<bool> closing_ = false;
  ReadOptions options_;
  InputFacts facts_;
  FrameInfo info_;
  std::unique_ptr<Source> source_;
  Worker<Arrival> worker_;  // after the source, which it uses
  std::size_t ahead_ = 0;

  std::optional<VideoFrame> first_;
  std::vector<Sound> sound_;
  std::string damage_;
  std::int64_t frames_ = 0;
  double last_time_ = -1;
  double reached_ = 0;
  double sound_time_ = 0;
  std::vector<Span> spans_;
  bool is_open_ = false;
  bool lost_ = false;
  bool ended_ = false;
  bool past_end_ = false;
  bool warned_ = false;
  bool met_obstacle_ = false;
};

}  // namespace

std::unique_ptr<Reader> open_reader(const ReadOptions& options) {
  auto reader = std::make_unique<Excerpt>(options);
  return reader->open() ? std::move(reader) : nullptr;
}

}  // namespace rpca::io
