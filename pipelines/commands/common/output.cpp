#include "commands/common/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <utility>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "io/frames/worker.hpp"
#include "io/read/names.hpp"

namespace rpca::cli {
namespace {

namespace fs = std::filesystem;

class FileOutput final : public Output {
 public:
  FileOutput(const std::string& name, FileClaims& claims, io::WriteOptions options)
      : is_still_{io::is_image_extension(options.extension) && !options.extension.starts_with(".tif")},
        is_live_{options.live},
        file_{name, claims},
        writer_{file_.descriptor(), std::move(options)} {
    if (isatty(file_.descriptor()) == 1)
      throw UsageError("video cannot be written to a terminal; use a pipe or a file");
  }

  void write(const io::VideoFrame& frame) override {
    if (std::exchange(has_frames_, true) && is_still_) {
      throw UsageError(fmt::format("'{}' can hold only one frame; put a number field such as %05d in the name",
                                   file_.name().string()));
    }
    attempt([&] { writer_.write(frame); });
  }

  void add_sound(const io::Sound& sound) override {
    attempt([&] { writer_.write(sound); });
  }

  void finish(Ending ending) override {
    try {
      attempt([&] { writer_.finish(); });
    } catch (const std::runtime_error&) {
      salvage();
      throw;
    }
    if (failed_) return salvage();
    if (!has_frames_) return;
    if (const std::string caveat = writer_.caveat(); !caveat.empty() && ending == Ending::kComplete) {
      warn(fmt::format("{} {}", file_.name() == "-" ? "standard output" : "'" + file_.name().string() + "'", caveat));
    }
    file_.commit(ending);
  }

 private:
  void salvage() {
    if (is_live_ && !is_still_ && writer_.frames_written() > 0) file_.commit(Ending::kPartial);
  }

  // A failure is reported once.
  void attempt(const std::function<void()>& step) {
    if (std::exchange(failed_, true)) return;
    name_write_errors(file_.name(), step);
    failed_ = false;
  }

  bool is_still_;
  bool is_live_;
  OutputFile file_;
  io::Writer writer_;
  bool has_frames_ = false;
  bool failed_ = false;
};

// The images appear as they are made. Only when they replace an earlier sequence do they wait in a folder of their own.
class SequenceOutput final : public Output {
 public:
  SequenceOutput(const std::string& text, io::NumberedName name, FileClaims& claims, io::Content content, bool live)
      : content_{content},
        is_live_{live},
        name_{std::move(name)},
        folder_{name_.folder().empty() ? "." : name_.folder()},
        earlier_{name_.existing()} {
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
  SequenceOutput(const SequenceOutput&) = delete;
  SequenceOutput& operator=(const SequenceOutput&) = delete;

  ~SequenceOutput() override {
    jobs_.wait();
    std::error_code ignored;
    if (!earlier_.empty()) fs::remove_all(folder_, ignored);
    if (made_folder_) fs::remove(folder_, ignored);  // only if it is empty
  }

  void write(const io::VideoFrame& frame) override {
    while (jobs_.pending() > threads_) jobs_.pop();
    const fs::path path = folder_ / name_.file_name(frame.number >= 0 ? frame.number : frames_);
    ++frames_;
    jobs_.push([this, frame, path] {
      FileClaims unclaimed{false};
      FileOutput image{path, unclaimed, {io::lower_case_extension(path), content_}};
      image.write(frame);
      image.finish(Ending::kComplete);
    });
  }

  void finish(Ending ending) override {
    // The run has failed already, most likely at an earlier image and for the same cause.
    const bool salvages = is_live_ && ending == Ending::kPartial;
    if (salvages) jobs_.wait();
    while (!salvages && jobs_.pending() > 0) jobs_.pop();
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
  io::Content content_;
  bool is_live_;
  io::NumberedName name_;
  fs::path folder_;
  std::vector<fs::path> earlier_;
  bool made_folder_ = false;
  std::int64_t frames_ = 0;
  std::size_t threads_ = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  io::Worker<void> jobs_{threads_};
};

}  // namespace

std::unique_ptr<Output> open_output(const std::string& name, FileClaims& claims, io::Content content,
                                    std::shared_ptr<const AVCodecParameters> sound, bool live, double duration) {
  const std::string extension = name == "-" || name == "/dev/null" ? ".y4m" : io::lower_case_extension(name);
  if (content == io::Content::kCutOut && !io::holds_alpha(extension)) {
    throw UsageError(
        fmt::format("'{}' cannot hold transparency; with --alpha, end it in .png, .tif, .mov, .webm or .mkv", name));
  }
  if (!io::is_video_extension(extension) && !io::is_image_extension(extension)) {
    throw UsageError(fmt::format(
        "cannot tell a format from the name '{}'; end it in .mp4, .mov, .mkv, .webm, .y4m, .png, .tif or .jpg", name));
  }
  if (auto numbered = io::NumberedName::parse(name); numbered && io::is_image_extension(extension)) {
    return std::make_unique<SequenceOutput>(name, std::move(*numbered), claims, content, live);
  }
  return std::make_unique<FileOutput>(name, claims,
                                      io::WriteOptions{extension, content, std::move(sound), live, duration});
}

bool is_tiff_stack(const std::string& name) {
  return io::lower_case_extension(name).starts_with(".tif") && !io::NumberedName::parse(name);
}

std::unique_ptr<Output> open_still_output(const std::string& name, FileClaims& claims) {
  return std::make_unique<FileOutput>(name, claims, io::WriteOptions{io::lower_case_extension(name)});
}

}  // namespace rpca::cli
