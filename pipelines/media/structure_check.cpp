#include "media/structure_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace rpca::cli {
namespace {

constexpr std::size_t kLook = Container::kLookBytes;

// Recorders append notes of their own to a stream.
bool is_appendix(Offset length, Offset file_size) {
  return length <= std::clamp<Offset>(file_size / 100, 512, 1 << 20);
}

}  // namespace

void StructureCheck::feed(Offset at, std::string_view bytes) {
  if (at != latest_at_ + latest_.size()) {
    latest_.clear();
    latest_at_ = at;
  }
  follow(latest_ += bytes);
  const std::size_t spare = latest_.size() - std::min(latest_.size(), kLook);
  latest_.erase(0, spare);
  latest_at_ += spare;
}

void StructureCheck::follow(std::string_view bytes) {
  while (bytes.size() >= kLook && next_part_ >= latest_at_ && next_part_ - latest_at_ <= bytes.size() - kLook) {
    const std::string_view look = bytes.substr(next_part_ - latest_at_, kLook);
    if (!container_) container_ = recognise_container(look);
    const Offset step = container_->step(next_part_, look);
    if (step == Container::kBroken) broken_at_ = next_part_;
    next_part_ =
        step == Container::kBroken || step == Container::kChainEnds ? Container::kChainEnds : next_part_ + step;
  }
}

Flaw StructureCheck::judge(Offset size) {
  const bool saw_end = latest_at_ + latest_.size() == size;
  if (saw_end) follow(latest_ + std::string(kLook - 1, '\0'));
  if (!container_) return {};
  const Offset promised = container_->promised();
  if (promised > size) return {fmt::format("it is cut off at {} of at least {} bytes", size, promised)};
  if (container_->joined()) {
    return {"it is several files end to end, and only the first can be read; join them with ffmpeg"};
  }
  if (broken_at_ && (*broken_at_ < promised || !is_appendix(size - *broken_at_, size))) {
    return {fmt::format("it is damaged near byte {}", *broken_at_), true};
  }
  return {std::string{saw_end ? container_->judge_end(size, latest_) : ""}};
}

Flaw find_flaw(const std::filesystem::path& path) {
  const Offset size = file_size(path);
  std::ifstream file{path, std::ios::binary};
  std::string block(4 * kLook, '\0');
  StructureCheck check;
  for (Offset at = 0; at < size && file;) {
    at = std::max(at, std::min(check.wanted(), size - std::min(size, kLook)));
    const std::size_t count = std::min<Offset>(block.size(), size - at);
    if (file.seekg(static_cast<std::streamoff>(at)).read(block.data(), static_cast<std::streamsize>(count))) {
      check.feed(at, {block.data(), count});
    }
    at += count;
  }
  return check.judge(size);
}

}  // namespace rpca::cli
