#include <zlib.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "fuzz.hpp"
#include "rpca/model_file.hpp"

namespace {

// Without right checksums, no mutation would get past them.
void seal(std::string& bytes, std::size_t at) {
  const std::uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), at);
  std::memcpy(&bytes[at], &checksum, sizeof checksum);
}

}  // namespace

void rpca::fuzz::take(std::string_view input) {
  constexpr std::size_t kHeader = 44;
  std::string bytes{input};
  if (bytes.size() >= kHeader + 8) {
    seal(bytes, kHeader);
    seal(bytes, bytes.size() - 4);
  }
  const VideoFormat format{&pixel_format("I420"), 16, 16};
  Snapshot snapshot;
  try {
    snapshot = load_model(as_file(bytes), format);
  } catch (const std::runtime_error&) {
    return;
  }
  // What loads must also run, and be saved in a form that loads.
  Engine engine{format, {.window = 4, .threads = 1}};
  engine.restore(snapshot);
  Frame background{format};
  for (int second = 0; const Snapshot::Sample& sample : snapshot.samples) {
    engine.split(sample.picture.view(), second++, {.background = background.view()});
  }
  for (const Snapshot::Sample& sample : engine.snapshot().samples) {
    if (!std::isfinite(sample.age)) std::abort();
  }
}
