#include "commands/decompose/frame_matrix.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "commands/common/input.hpp"
#include "io/frames/convert.hpp"

namespace rpca::cli {
namespace {

// A format with every component at full resolution, and room for all of the input's bits.
io::FrameInfo working_info(const io::VideoFrame& frame, const FrameChoice& options) {
  const VideoFormat& format = frame.format();
  const bool deep = format.pixel->bits > 8;
  const char* grey = deep ? "GRAY16_LE" : "GRAY8";
  const char* colour = deep ? "Y444_16LE" : "RGB";
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * options.scale))); };
  return frame.info()
      .as(options.grey || format.pixel->model == ColourModel::kGrey ? grey : colour)
      .resized(scaled(format.width), scaled(format.height));
}

std::size_t value_count(const VideoFormat& format) { return format.frame_bytes() / format.pixel->element_bytes(); }

// Calls `visit(row of the matrix, address)` for each value in line `y` of a frame.
template <class Byte, class Visit>
void visit_line(const VideoFormat& format, BasicFrameView<Byte> view, int y, const Visit& visit) {
  const int count = format.pixel->component_count();
  const int bytes = format.pixel->element_bytes();
  for (int c = 0; c < count; ++c) {
    const Component& component = format.pixel->components[c];
    Byte* first = view.row(component.plane, y) + component.offset * bytes;
    for (int x = 0; x < format.width; ++x) {
      visit((static_cast<std::size_t>(y) * format.width + x) * count + c, first + x * component.step * bytes);
    }
  }
}

Matrix to_matrix(std::span<const io::VideoFrame> frames) {
  const VideoFormat& format = frames.front().format();
  const bool deep = format.pixel->bits > 8;
  Matrix matrix{value_count(format), frames.size()};
  tbb::parallel_for(0, format.height, [&](int y) {
    for (std::size_t col = 0; col < frames.size(); ++col) {
      const float* exact = frames[col].exact ? frames[col].exact->ptr<float>(y) : nullptr;
      const io::ValueScale scale = frames[col].info().scale.value_or(io::ValueScale{});
      visit_line(format, frames[col].view(), y, [&](std::size_t row, const std::uint8_t* bytes) {
        const int level = deep ? bytes[0] + 256 * bytes[1] : bytes[0];
        matrix(row, col) = exact != nullptr ? *exact++ : static_cast<float>(scale.offset + scale.step * level);
      });
    }
  });
  return matrix;
}

std::shared_ptr<const cv::Mat> picture_of(const Matrix& matrix, std::size_t col, const VideoFormat& format) {
  const auto values = std::make_shared<cv::Mat1f>(format.height, format.width);
  for (std::size_t row = 0; row < matrix.rows(); ++row) (*values)[0][row] = matrix(row, col);
  return values;
}

}  // namespace

FrameMatrix::FrameMatrix(io::Reader& input, const FrameChoice& options, const SolverOptions& solver) {
  Progress progress;
  try {
    for (std::int64_t seen = 0; const std::optional<io::VideoFrame> frame = input.next(); ++seen) {
      progress.show_frames("reading", seen, frame->time / input.facts().duration);
      if (seen % options.every != 0) {
        frames_.back().duration += frame->duration;
        continue;
      }
      const io::FrameInfo info = frames_.empty() ? working_info(*frame, options) : frames_.front().info();
      frames_.push_back(convert(*frame, info));
      check_size(value_count(frames_.front().format()), frames_.size(), solver);
    }
  } catch (const io::DamagedInput&) {
    if (frames_.empty()) throw;
    damage_ = std::current_exception();
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(fmt::format("'{}' is too large from frame {} on: {} (--every, --end, --scale, --grey)",
                                         input.facts().name, (frames_.size() - 1) * options.every, error.what()));
  }
  if (stop_requested()) throw Interrupted("interrupted while reading; nothing was written");
}

ArrayShape FrameMatrix::shape() const {
  const VideoFormat& format = frames_.front().format();
  std::vector<std::size_t> lengths{static_cast<std::size_t>(format.height), static_cast<std::size_t>(format.width)};
  if (format.pixel->component_count() > 1) lengths.push_back(format.pixel->component_count());
  lengths.push_back(frames_.size());
  return {lengths, lengths.size() - 1};
}

Matrix FrameMatrix::matrix() const { return to_matrix(frames_); }

Matrix FrameMatrix::read_like_a_frame(const std::string& location) const {
  const io::VideoFrame frame = read_picture(location, frames_.front().info());
  return to_matrix({&frame, 1});
}

void FrameMatrix::write(const Matrix& matrix, bool is_signed, Output& output) const {
  const VideoFormat& format = frames_.front().format();
  const bool deep = format.pixel->bits > 8;
  const auto levels = static_cast<float>(1 << format.pixel->bits);
  const std::optional<io::ValueScale> given = frames_.front().info().scale;
  const io::ValueScale scale = given.value_or(io::ValueScale{});
  const auto gain = static_cast<float>(1 / scale.step);
  const float offset = (is_signed ? levels / 2 : static_cast<float>(-scale.offset / scale.step)) + 0.5F;
  // Neighbouring columns share cache lines, so frames are made in batches.
  constexpr std::size_t kBatch = 16;
  for (std::size_t first = 0; first < frames_.size(); first += kBatch) {
    std::vector<io::VideoFrame> batch;
    for (const io::VideoFrame& frame : std::span{frames_}.subspan(first, std::min(kBatch, frames_.size() - first))) {
      batch.push_back(frame.sibling(frame.info()));
    }
    tbb::parallel_for(0, format.height, [&](int y) {
      for (std::size_t i = 0; i < batch.size(); ++i) {
        visit_line(format, batch[i].pixels(), y, [&](std::size_t row, std::uint8_t* bytes) {
          const auto level =
              static_cast<unsigned>(std::clamp(gain * matrix(row, first + i) + offset, 0.0F, levels - 1));
          bytes[0] = level % 256;
          if (deep) bytes[1] = level / 256;
        });
      }
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (given) batch[i].exact = picture_of(matrix, first + i, format);
      output.write(batch[i]);
    }
  }
}

}  // namespace rpca::cli
