#include "images/image_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <future>
#include <system_error>
#include <utility>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "images/codecs.hpp"
#include "images/names.hpp"
#include "media/convert.hpp"
#include "media/normaliser.hpp"
#include "plugins/picture.hpp"

namespace rpca::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kReadAhead = 3;
const std::vector<std::uint64_t> kFirstPage{0};

// The content decides, because a JPEG that is called .png is common.
Picture read_picture(const fs::path& path, std::uint64_t page) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rbe"), std::fclose};
  if (!file) throw std::system_error(errno, std::generic_category());
  const int first_byte = std::ungetc(std::fgetc(file.get()), file.get());
  Image image;
  if (first_byte == EOF) throw std::runtime_error("it is empty");
  if (first_byte == 0x89) {
    image = read_png(file.get());
  } else if (first_byte == 0xff) {
    image = read_jpeg(file.get());
  } else if (first_byte == 'I' || first_byte == 'M') {
    image = read_tiff(path, page);
  } else {
    return Normaliser{1}(gst::decode_picture(path).get());
  }
  return turn(from_image(image.pixels), image.orientation);
}

std::vector<std::uint64_t> pages_of(const fs::path& path) try {
  return lower_case_extension(path).starts_with(".tif") ? tiff_pages(path) : kFirstPage;
} catch (const std::runtime_error&) {
  return kFirstPage;  // reading it will say what is wrong
}

class ImageInput final : public Input {
 public:
  ImageInput(std::vector<fs::path> files, const InputOptions& options) : options_{options} {
    start_gstreamer();
    add_pages(0, pages_of(files[0]));
    // Microscopes split a long stack over several files. If the first is no stack, the others are not opened to see.
    const bool stacks = images_.size() > 1;
    for (std::size_t file = 1; file < files.size(); ++file)
      add_pages(file, stacks ? pages_of(files[file]) : kFirstPage);
    if (files.size() > 1 && !stacks) numbers_ = sequence_numbers(files);
    facts_.name = options.location;
    facts_.repeatable = true;
    facts_.duration = static_cast<double>(images_.size()) / options.frame_rate;
    facts_.files = std::move(files);
    if (const std::string holes = describe_holes(numbers_); !holes.empty() && !options.quiet) {
      warn(fmt::format("the numbering of '{}' lacks {}; the other images are used", facts_.name, holes));
    }
  }

  std::optional<Picture> next() override {
    while (position_ < images_.size() && !stop_requested()) {
      while (ahead_.size() < kReadAhead && position_ + ahead_.size() < images_.size()) {
        const std::size_t index = position_ + ahead_.size();
        ahead_.push_back(std::async(std::launch::async, read_picture, file(index), images_[index].page));
      }
      auto reading = std::move(ahead_.front());
      ahead_.pop_front();
      const std::size_t index = position_++;
      try {
        return stamped(reading.get(), index);
      } catch (const std::bad_alloc&) {
        throw;
      } catch (const std::exception& error) {
        if (unreadable_++ == 0) first_problem_ = fmt::format("'{}': {}", file(index).string(), error.what());
        if (images_.size() == 1) throw DamagedInput(error.what());
      }
    }
    if (unreadable_ > 0 && !stop_requested()) throw DamagedInput(damage());
    return std::nullopt;
  }

  void skip_to(double time) override {
    const auto target = static_cast<std::size_t>(std::clamp(time * options_.frame_rate, 0.0, images_.size() - 1.0));
    for (; position_ < target; ++position_) {
      if (!ahead_.empty()) ahead_.pop_front();
    }
  }

  [[nodiscard]] std::string damage() const override {
    if (unreadable_ == 0) return {};
    return fmt::format("{} of {} images could not be read, first {}", unreadable_, images_.size(), first_problem_);
  }

  [[nodiscard]] const InputFacts& facts() const override { return facts_; }

 private:
  struct Place {
    std::size_t file;
    std::uint64_t page;
  };

  void add_pages(std::size_t file, const std::vector<std::uint64_t>& pages) {
    for (const std::uint64_t page : pages) images_.push_back({file, page});
  }

  [[nodiscard]] const fs::path& file(std::size_t index) const { return facts_.files[images_[index].file]; }

  [[nodiscard]] Picture stamped(const Picture& decoded, std::size_t index) const {
    GstVideoInfo info = decoded.info();
    gst_util_double_to_fraction(options_.frame_rate, &info.fps_n, &info.fps_d);
    Picture picture{info, decoded.buffer()};
    picture.duration = 1 / options_.frame_rate;
    picture.time = static_cast<double>(index) / options_.frame_rate;
    if (!numbers_.empty()) picture.number = numbers_[index];
    return picture;
  }

  InputOptions options_;
  InputFacts facts_;
  std::vector<std::int64_t> numbers_;
  std::vector<Place> images_;
  std::size_t position_ = 0;
  std::deque<std::future<Picture>> ahead_;  // from position_ on
  int unreadable_ = 0;
  std::string first_problem_;
};

}  // namespace

std::unique_ptr<Input> open_images(std::vector<fs::path> files, const InputOptions& options) {
  return std::make_unique<ImageInput>(std::move(files), options);
}

}  // namespace rpca::cli
