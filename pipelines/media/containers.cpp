#include "media/containers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <utility>

namespace rpca::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kCutInFrame = "it is cut off in the middle of a frame";
constexpr std::string_view kStartCode = "\0\0\1"sv;
constexpr std::string_view kEbmlHeader = "\x1a\x45\xdf\xa3";
constexpr std::string_view kMxfKey = "\x06\x0e\x2b\x34";

Offset big_endian(std::string_view bytes, std::size_t at, std::size_t count = 1) {
  Offset value = 0;
  for (const char byte : bytes.substr(at, count)) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

Offset little_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  Offset value = 0;
  while (count-- > 0) value = value << 8 | big_endian(bytes, at + count);
  return value;
}

// No sum of two such lengths overflows, and no file is as long.
Offset bounded(Offset length) { return std::min(length, Offset{1} << 60); }

// Phones and recorders append data of their own, so only boxes that hold frames or their index count.
class Mp4 final : public Container {
  Offset step(Offset at, std::string_view look) override {
    const std::string_view type = look.substr(4, 4);
    const Offset size = bounded(big_endian(look, 0, 4) == 1 ? big_endian(look, 8, 8) : big_endian(look, 0, 4));
    if (!std::ranges::all_of(type, [](unsigned char c) { return std::isprint(c) != 0; })) {
      return fragmented_ ? kBroken : kChainEnds;
    }
    if (type == "ftyp" && promised() > 0 && !fragmented_) return meet_second_file();
    if (size < 8 || type == "mfra") return kChainEnds;
    fragmented_ |= type == "moof";
    if (type == "mdat" || type == "moov" || type == "moof") promise(at + size);
    return size;
  }

  bool fragmented_ = false;
};

// Goes into every list. A file that was written to a pipe, or never closed, states no size for them.
class Avi final : public Container {
  Offset step(Offset at, std::string_view look) override {
    const std::string_view id = look.substr(0, 4);
    const Offset size = little_endian(look, 4, 4);
    const bool sized = size > 4 && size != UINT32_MAX;
    // A byte should follow each chunk of odd size, but some writers go straight on to the next frame.
    if (std::exchange(odd_, false) && !names_frame(id)) return 1;
    if (id == "RIFF" && at > 0 && look.substr(8, 4) == "AVI ") return meet_second_file();
    if (id == "RIFF" || id == "LIST") {
      if (id == "RIFF" && sized) promise(at + 8 + size);
      if (look.substr(8, 4) == "movi") frames_end_ = sized ? at + 8 + size : kChainEnds;
      return 12;
    }
    const auto is_lower = [](unsigned char c) { return std::islower(c) != 0 || std::isdigit(c) != 0; };
    if (std::ranges::all_of(id, is_lower) || id == "JUNK" || (at >= frames_end_ && id[0] >= 'A' && id[0] <= 'Z')) {
      if (at < frames_end_) promise(std::max(promised(), at + 8 + size));
      odd_ = size % 2 != 0;
      return 8 + size;
    }
    if (at >= frames_end_) return kChainEnds;
    // Some cameras start each frame on a sector of the disk.
    const Offset zeros = std::min<Offset>(look.find_first_not_of('\0'), frames_end_ - at);
    return zeros > 0 && zeros < 512 ? zeros : kBroken;
  }

  // Such as "00dc": the number of a track, and a kind.
  static bool names_frame(std::string_view id) {
    const auto within = [&](int i, char low, char high) { return id[i] >= low && id[i] <= high; };
    return within(0, '0', '9') && within(1, '0', '9') && within(2, 'a', 'z') && within(3, 'a', 'z');
  }

  Offset frames_end_ = 0;
  bool odd_ = false;
};

// Goes into the segment and its clusters. In a file that was written live their sizes are unknown.
class Matroska final : public Container {
  Offset step(Offset at, std::string_view look) override {
    constexpr Offset kSegment = 0x18538067;
    constexpr Offset kCluster = 0x1f43b675;
    // The header, what else a segment may hold, and what a cluster may.
    constexpr std::array<Offset, 17> kOthers{0x1a45dfa3, 0x114d9b74, 0x1549a966, 0x1654ae6b, 0x1c53bb6b, 0x1941a469,
                                             0x1043a770, 0x1254c367, 0xec,       0xbf,       0xe7,       0x5854,
                                             0xa7,       0xab,       0xa3,       0xa0,       0xaf};
    if (at > 0 && look.starts_with(kEbmlHeader)) return meet_second_file();
    if (at >= segment_end_) return kChainEnds;
    const auto length_at = [&](std::size_t i) { return std::countl_zero(static_cast<std::uint8_t>(look[i])) + 1; };
    const int id_length = length_at(0);
    const int header = id_length + length_at(id_length);
    const Offset id = big_endian(look, 0, id_length);
    const bool entered = id == kSegment || id == kCluster;
    if (header > id_length + 8 || (!entered && std::ranges::count(kOthers, id) == 0)) return kBroken;
    const Offset unknown = (Offset{1} << (7 * (header - id_length))) - 1;
    const Offset size = big_endian(look, id_length, header - id_length) & unknown;
    if (size == unknown || (id == kSegment && size == 0)) return header;
    if (at + header + size > segment_end_) return kBroken;
    if (id == kSegment) segment_end_ = at + header + size;
    promise(std::max(promised(), at + header + size));
    return entered ? header : header + size;
  }

  Offset segment_end_ = kChainEnds;
};

// A stream whose parts follow one another to its end, so that each is a promise.
template <Offset (*Length)(std::string_view)>
class Chain final : public Container {
  Offset step(Offset at, std::string_view look) override {
    const Offset length = Length(look);
    if (length != kBroken) promise(at + length);
    return length;
  }
};

Offset flv_tag(std::string_view look) {
  if (look.starts_with("FLV\x01")) return big_endian(look, 5, 4) + 4;
  const Offset type = big_endian(look, 0) & 0xdf;
  const bool tag = (type == 8 || type == 9 || type == 15 || type == 18) && big_endian(look, 8, 3) == 0;
  return tag ? 11 + big_endian(look, 1, 3) + 4 : Container::kBroken;
}

Offset ogg_page(std::string_view look) {
  constexpr std::size_t kHeader = 27;
  if (!look.starts_with("OggS")) return Container::kBroken;
  Offset length = kHeader;
  for (std::size_t i = 0; i < big_endian(look, kHeader - 1); ++i) length += 1 + big_endian(look, kHeader + i);
  return length;
}

Offset ivf_frame(std::string_view look) {
  if (look.starts_with("DKIF")) return little_endian(look, 6, 2);
  const Offset size = little_endian(look, 0, 4);
  return size > 0 ? 12 + size : Container::kBroken;
}

Offset dv_frame(std::string_view look) {
  if (look[0] != 0x1f) return Container::kBroken;
  return (look[3] & 0x80) != 0 ? 144'000 : 120'000;
}

Offset program_stream_packet(std::string_view look) {
  if (look.starts_with("IMKH")) return 40;  // a header of Hikvision's recorders
  const std::size_t zeros = look.find_first_not_of('\0');
  if (zeros < 2 || zeros == std::string_view::npos || look[zeros] != 1) return Container::kBroken;
  if (zeros > 2) return zeros - 2;
  const Offset code = big_endian(look, 3);
  if (code == 0xb9) return 4;
  if (code == 0xba) return big_endian(look, 4) >> 6 == 1 ? 14 + (look[13] & 7) : 12;
  return code > 0xba ? 6 + big_endian(look, 4, 2) : Container::kBroken;
}

class Mxf final : public Container {
  Offset step(Offset at, std::string_view look) override {
    constexpr std::size_t kKey = 16;
    const std::size_t digits = big_endian(look, kKey) < 0x80 ? 0 : look[kKey] & 0x7f;
    if (!look.starts_with(kMxfKey) || digits > 8) return kBroken;
    const std::size_t header = kKey + 1 + digits;
    const Offset length = header + bounded(digits > 0 ? big_endian(look, kKey + 1, digits) : big_endian(look, kKey));
    // The first part says where the footer is, if the file was closed.
    promise(std::max(at + length, at == 0 ? bounded(big_endian(look, header + 24, 8)) + kKey : promised()));
    return length;
  }
};

// A capture may well begin inside a packet. Blu-ray and AVCHD put four bytes before each.
class TransportStream final : public Container {
 public:
  static std::unique_ptr<Container> recognise(std::string_view look) {
    constexpr std::size_t kProof = 8;
    for (const std::size_t packet : {188, 192, 204}) {
      for (std::size_t phase = 0; phase < packet; ++phase) {
        std::size_t syncs = 0;
        while (syncs < kProof && look[phase + syncs * packet] == kSync) ++syncs;
        if (syncs == kProof) return std::make_unique<TransportStream>(packet, phase);
      }
    }
    return nullptr;
  }

  TransportStream(Offset packet, Offset phase)
      : packet_{packet}, prefix_{packet == 192 ? 4U : 0U}, first_{(phase + packet - prefix_) % packet} {}

 private:
  static constexpr char kSync = 0x47;

  Offset step(Offset at, std::string_view look) override {
    if (at < first_) return first_;
    if (look[prefix_] != kSync) return kBroken;
    promise(at + packet_);
    return packet_;
  }

  [[nodiscard]] std::string_view judge_end(Offset size, std::string_view) const override {
    return size > promised() && size <= promised() + prefix_ ? kCutInFrame : "";
  }

  Offset packet_;
  Offset prefix_;
  Offset first_;
};

// A stream without a container states no length. Space that was set aside for it and never filled still shows.
class BareStream : public Container {
  [[nodiscard]] std::string_view judge_end(Offset, std::string_view tail) const override {
    return tail.find_first_not_of("\0\r\n"sv) == std::string_view::npos ? "it is cut off, and ends in empty space" : "";
  }
};

// The data object follows the header object, and each states its size after a 16-byte name.
class Asf final : public BareStream {
  Offset step(Offset at, std::string_view look) override {
    promise(at + bounded(little_endian(look, 16, 8)));
    return at == 0 ? promised() : kChainEnds;
  }
};

// The last twelve bytes of its index are the index's length and a checksum.
class Nut final : public Container {
  [[nodiscard]] std::string_view judge_end(Offset size, std::string_view tail) const override {
    const Offset index = big_endian(tail, tail.size() - 12, 8);
    return index > 12 && index < size ? "" : "it is cut off, or was written without the index that ends a NUT file";
  }
};

// Each picture and each extension is a head, and then blocks of data up to an empty one.
class Gif final : public Container {
  Offset step(Offset at, std::string_view look) override {
    const auto palette = [&](std::size_t flags) { return (look[flags] & 0x80) != 0 ? 6 << (look[flags] & 7) : 0; };
    Offset length = kBroken;
    if (closed_) return kBroken;  // a hole may look like the end, so only an appendix may follow
    if (at == 0) {
      length = 13 + palette(10);
    } else if (in_data_) {
      length = 1 + big_endian(look, 0);
      in_data_ = length > 1;
    } else if (look[0] == ';') {
      closed_ = true;
      return 1;
    } else if (look[0] == '!' || look[0] == ',') {
      length = look[0] == '!' ? 2 : 11 + palette(9);
      in_data_ = true;
    }
    promise(at + length + 1);  // the closing ';' at least
    return length;
  }

  bool in_data_ = false;
  bool closed_ = false;
};

class AnimatedPng final : public Container {
  [[nodiscard]] std::string_view judge_end(Offset, std::string_view) const override {
    return "GStreamer reads only the first frame of an animated PNG, so pipe it in from ffmpeg";
  }
};

// Bare, or as a camera serves it, with a few lines of text after each picture.
class Mjpeg final : public Container {
  [[nodiscard]] std::string_view judge_end(Offset, std::string_view tail) const override {
    const std::size_t end = tail.rfind("\xff\xd9");
    return end != std::string_view::npos && tail.find("\xff\xd8", end) == std::string_view::npos ? "" : kCutInFrame;
  }
};

}  // namespace

std::unique_ptr<Container> recognise_container(std::string_view look) {
  const std::string_view box = look.substr(4, 4);
  if (box == "ftyp" || box == "moov" || box == "mdat" || box == "wide") return std::make_unique<Mp4>();
  if (look.starts_with("RIFF")) return std::make_unique<Avi>();
  if (look.starts_with(kEbmlHeader)) return std::make_unique<Matroska>();
  if (look.starts_with("\x30\x26\xb2\x75")) return std::make_unique<Asf>();
  if (look.starts_with(kMxfKey)) return std::make_unique<Mxf>();
  if (look.starts_with("FLV\x01")) return std::make_unique<Chain<flv_tag>>();
  if (look.starts_with("OggS")) return std::make_unique<Chain<ogg_page>>();
  if (look.starts_with("DKIF")) return std::make_unique<Chain<ivf_frame>>();
  if (look.starts_with("\x1f\x07\0"sv)) return std::make_unique<Chain<dv_frame>>();
  if (look.substr(look.starts_with("IMKH") ? 40 : 0).starts_with("\0\0\1\xba"sv)) {
    return std::make_unique<Chain<program_stream_packet>>();
  }
  if (look.starts_with("nut/multimedia")) return std::make_unique<Nut>();
  if (look.starts_with("\x89PNG") && look.find("acTL") < look.find("IDAT")) return std::make_unique<AnimatedPng>();
  if (look.starts_with("GIF8")) return std::make_unique<Gif>();
  if (look.starts_with("\xff\xd8\xff") || (look.find("--") <= 2 && look.find("\xff\xd8\xff") < 256)) {
    return std::make_unique<Mjpeg>();
  }
  if (auto stream = TransportStream::recognise(look)) return stream;
  if (look.find(kStartCode) <= 1) return std::make_unique<BareStream>();
  return std::make_unique<Container>();
}

}  // namespace rpca::cli
