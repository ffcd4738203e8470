#pragma once

#include <exception>
#include <string>
#include <vector>

#include "media/input.hpp"
#include "media/writer.hpp"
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
  FrameMatrix(Input& input, const FrameChoice& options, const SolverOptions& solver);

  /// Height, width, components if there are three, and frames.
  [[nodiscard]] ArrayShape shape() const;
  [[nodiscard]] Matrix matrix() const;
  /// The first picture at `location`, as one column.
  [[nodiscard]] Matrix read_like_a_frame(const std::string& location) const;

  /// Writes each column as a frame. If `is_signed`, zero becomes mid-grey.
  void write(const Matrix& matrix, bool is_signed, Writer& writer) const;

  /// The DamagedInput that ended the reading, if any.
  [[nodiscard]] std::exception_ptr damage() const { return damage_; }

 private:
  std::vector<Picture> frames_;
  std::exception_ptr damage_;
};

}  // namespace rpca::cli
