#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/frames/worker.hpp"
#include "io/read/reader.hpp"
#include "io/read/stretch.hpp"

namespace rpca::io {

/// Cuts a file's packets into stretches at its key frames, and decodes those alone, several at a time.
class StretchCutter {
 public:
  /// Key frames that come sooner than this many seconds after the last begin no stretch.
  static constexpr double kShortest = 0.5;
  /// A longer stretch would hide too much. Encoders that are not told otherwise make them about 10 s long.
  static constexpr double kLongest = 12;

  /// A packet of any stream. The numbers are only for video.
  struct Entry {
    std::shared_ptr<const AVPacket> packet;
    bool is_video = false;
    double stamp = 0;  ///< seconds; made up if the file has none
    double duration = 0;
    double time = 0;  ///< since the first frame of its stretch
  };

  struct Cut {
    Owned<AVFrame> head;     ///< the first frame. Its packet_number() counts from 0 in `entries`
    const Decoder& decoder;  ///< that gave it; valid until the next cut
    std::shared_ptr<Stretch> stretch;
    std::vector<Entry> entries;  ///< all that were read from its key frame up to the next
  };

  /// `read` gives the next packet, or null at the end. `rate` is the one that the file states.
  StretchCutter(const AVStream& video, AVRational rate, const ReadOptions& options,
                std::function<Owned<AVPacket>()> read);

  /// Nothing at the end of the file, or at an obstacle. Either ends the cutting.
  [[nodiscard]] std::optional<Cut> next();

  /// Why the rest cannot be cut, in words that follow the input's name; empty at the end of the file.
  [[nodiscard]] std::string obstacle() const { return parts_.empty() ? "" : parts_.front().obstacle; }
  /// What was read and not cut. The last is null if the file has ended.
  [[nodiscard]] std::deque<std::shared_ptr<const AVPacket>> leftovers() const;

 private:
  /// From one key frame to the next that is far enough on.
  struct Part {
    std::vector<Entry> entries{};
    double seconds = 0;
    std::size_t bytes = 0;
    std::string obstacle{};
    std::unique_ptr<Decoder> decoder{};
    Owned<AVFrame> head{};
  };

  void read_ahead();
  void add(std::shared_ptr<const AVPacket> packet);
  void append(Part& part, Entry entry) const;
  void begin_part(const std::shared_ptr<const AVPacket>& key);
  [[nodiscard]] std::unique_ptr<Decoder> idle_decoder();
  [[nodiscard]] bool settle_second_part();
  [[nodiscard]] bool find_first_head();
  [[nodiscard]] std::shared_ptr<Stretch> make_stretch(Part& part) const;

  const AVStream& video_;
  std::shared_ptr<const AVCodecParameters> codec_;
  double frame_time_;
  bool counts_frames_;  // whether times come from --frame-rate
  std::function<Owned<AVPacket>()> read_;
  bool ended_ = false;
  double next_stamp_ = 0;

  std::deque<Part> parts_;
  std::unique_ptr<Decoder> last_decoder_;
  std::vector<std::unique_ptr<Decoder>> idle_;
  std::size_t threads_;
  Worker<Owned<AVFrame>> heads_;  // of all parts but the first; last, so that it ends before what it uses
};

}  // namespace rpca::io
