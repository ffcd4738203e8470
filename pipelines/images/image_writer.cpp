#include "images/image_writer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <future>
#include <thread>
#include <utility>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "images/codecs.hpp"
#include "images/names.hpp"
#include "media/convert.hpp"

namespace rpca::cli {
namespace {

namespace fs = std::filesystem;

using Encoder = void (*)(std::FILE*, const cv::Mat&);

Encoder encoder_for(const fs::path& name) {
  const std::string extension = lower_case_extension(name);
  if (extension == ".png") return write_png;
  if (extension == ".tif" || extension == ".tiff") return write_tiff;
  if (extension == ".jpg" || extension == ".jpeg") return write_jpeg;
  return nullptr;
}

void encode(const Picture& picture, const OutputFile& output) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{fdopen(dup(output.descriptor()), "wb"), std::fclose};
  if (!file) fail_to_write(output.name());
  const cv::Mat image = to_image(picture);
  errno = 0;
  try {
    encoder_for(output.name())(file.get(), image);
  } catch (const std::runtime_error& error) {
    if (errno != 0) fail_to_write(output.name());
    throw std::runtime_error(fmt::format("cannot write '{}': {}", output.name().string(), error.what()));
  }
  if (std::fflush(file.get()) != 0) fail_to_write(output.name());
}

class StillWriter final : public Writer {
 public:
  StillWriter(const std::string& name, FileClaims& claims) : file_{name, claims} {}

  void write(const Picture& picture) override {
    if (std::exchange(written_, true)) {
      throw UsageError(fmt::format("'{}' can hold only one frame; put a number field such as %05d in the name",
                                   file_.name().string()));
    }
    encode(picture, file_);
  }

  void finish(Ending ending) override {
    if (written_) file_.commit(ending);
  }

 private:
  OutputFile file_;
  bool written_ = false;
};

// The images appear as they are made. Only when they replace an earlier sequence do they wait in a folder of their own.
class SequenceWriter final : public Writer {
 public:
  SequenceWriter(const std::string& text, NumberedName name, FileClaims& claims)
      : name_{std::move(name)}, folder_{name_.folder().empty() ? "." : name_.folder()}, earlier_{name_.existing()} {
    // The longest number is spelled alike by all patterns that can ever meet, such as %d and %04d.
    claims.claim(folder_ / name_.file_name(INT64_MAX));
    for (const fs::path& file : earlier_) claims.claim(file);
    std::error_code error;
    made_folder_ = fs::create_directories(folder_, error);
    if (error) throw std::system_error(error, fmt::format("cannot write '{}'", text));
    if (access(folder_.c_str(), W_OK | X_OK) != 0) fail_to_write(text);
    if (earlier_.empty()) return;
    std::string waiting_room = folder_ / "partial-XXXXXX";
    if (mkdtemp(waiting_room.data()) == nullptr) fail_to_write(text);
    folder_ = waiting_room;
  }
  SequenceWriter(const SequenceWriter&) = delete;
  SequenceWriter& operator=(const SequenceWriter&) = delete;

  ~SequenceWriter() override {
    jobs_.clear();
    std::error_code ignored;
    if (!earlier_.empty()) fs::remove_all(folder_, ignored);
    if (made_folder_) fs::remove(folder_, ignored);  // only if it is empty
  }

  void write(const Picture& picture) override {
    wait_until_left(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
    const fs::path path = folder_ / name_.file_name(picture.number >= 0 ? picture.number : frames_);
    ++frames_;
    jobs_.push_back(std::async(std::launch::async, [picture, path] {
      FileClaims unclaimed{false};
      OutputFile file{path, unclaimed};
      encode(picture, file);
      file.commit();
    }));
  }

  void finish(Ending ending) override {
    wait_until_left(0);
    const std::vector<fs::path> earlier = std::exchange(earlier_, {});
    if (earlier.empty()) return;
    if (ending == Ending::kPartial) {
      warn(fmt::format("the earlier images are unchanged; the unfinished sequence is in '{}'", folder_.string()));
      return;
    }
    // All of them go, or the tail of a longer sequence would pass for part of this one.
    for (const fs::path& file : earlier) fs::remove(file);
    const std::vector<fs::path> made{fs::directory_iterator{folder_}, {}};
    for (const fs::path& file : made) fs::rename(file, name_.folder() / file.filename());
    fs::remove(folder_);
  }

 private:
  void wait_until_left(std::size_t count) {
    while (jobs_.size() > count) {
      std::future<void> job = std::move(jobs_.front());
      jobs_.pop_front();
      job.get();
    }
  }

  NumberedName name_;
  fs::path folder_;
  std::vector<fs::path> earlier_;
  bool made_folder_ = false;
  std::int64_t frames_ = 0;
  std::deque<std::future<void>> jobs_;
};

}  // namespace

bool is_writable_image(const std::string& name) { return encoder_for(name) != nullptr; }

std::unique_ptr<Writer> open_image_writer(const std::string& name, FileClaims& claims) {
  if (auto numbered = NumberedName::parse(name)) {
    return std::make_unique<SequenceWriter>(name, std::move(*numbered), claims);
  }
  return open_still_writer(name, claims);
}

std::unique_ptr<Writer> open_still_writer(const std::string& name, FileClaims& claims) {
  return std::make_unique<StillWriter>(name, claims);
}

}  // namespace rpca::cli
