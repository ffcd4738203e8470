#pragma once

#include <filesystem>
#include <opencv2/core.hpp>
#include <vector>

#include "clip.hpp"
#include "contenders.hpp"
#include "support/scores.hpp"

namespace rpca::bench {

/// A picture of where a contender goes wrong. Its columns are the worst frame of each fifth of a clip: the input, the
/// background, and the mask (white is right, red is extra, blue is missed). Below them is the error over time.
class ContactSheet {
 public:
  /// Shows the frames in `chosen` instead, unless it is empty.
  ContactSheet(const Clip& clip, std::vector<int> chosen);

  /// Takes each scored frame in turn, just after the contender has split it.
  void add(int index, const test::MaskScore& score, Contender& contender);
  void write(const std::filesystem::path& file) const;

 private:
  struct Column {
    int index = -1;
    std::int64_t errors = -1;
    Frame background;
    Frame mask;
  };

  [[nodiscard]] cv::Mat3b draw(const Column& column) const;
  [[nodiscard]] cv::Mat3b timeline(int width) const;

  const Clip& clip_;
  std::vector<int> chosen_;
  std::vector<Column> columns_;
  std::vector<test::MaskScore> scores_;
};

/// The plate, the true background and their difference times four, side by side.
void write_plate_sheet(const Frame& plate, const Frame& truth, const std::filesystem::path& file);

}  // namespace rpca::bench
