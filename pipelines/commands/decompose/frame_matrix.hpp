#pragma once

#include <exception>
#include <string>
#include <vector>

#include "commands/common/output.hpp"
#include "io/read/reader.hpp"
#include "rpca/npy.hpp"
#include "rpca/solver.hpp"

namespace rpca::cli {

/// How much of a video goes into the matrix.
struct FrameChoice {
  int every = 1;
  double scale = 1;
  bool grey = false;
};

/// The frames of a video as the columns of a matrix, and the way back.
class FrameMatrix {
 public:
  /// Reads all frames. Throws as soon as they are more than `solver` can take.
  FrameMatrix(io::Reader& input, const FrameChoice& options, const SolverOptions& solver);

  /// Height, width, components if there are three, and frames.
  [[nodiscard]] ArrayShape shape() const;
  [[nodiscard]] Matrix matrix() const;
  /// The first picture at `location`, as one column.
  [[nodiscard]] Matrix read_like_a_frame(const std::string& location) const;

  /// Writes each column as a frame. If `is_signed`, zero becomes mid-grey.
  void write(const Matrix& matrix, bool is_signed, Output& output) const;

  /// The io::DamagedInput that ended the reading, if any.
  [[nodiscard]] std::exception_ptr damage() const { return damage_; }

 private:
  std::vector<io::VideoFrame> frames_;
  std::exception_ptr damage_;
};

}  // namespace rpca::cli
