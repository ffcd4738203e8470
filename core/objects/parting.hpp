#pragma once

#include <optional>
#include <span>
#include <vector>

#include "objects/piece.hpp"

namespace rpca {

/// Notices that an object is two upright ones side by side, such as people who came in together.
class Parting {
 public:
  /// The column between the two, once that has gone along with them for a while. A post's would stay where it is.
  std::optional<int> update(std::span<const Piece* const> pieces, cv::Rect box, float seconds);

 private:
  float seconds_ = 0;
  int first_column_ = 0;
};

/// What lies between two columns of some pieces.
class Slice {
 public:
  Slice(std::span<const Piece* const> pieces, cv::Range columns);
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;

  [[nodiscard]] std::span<const Piece* const> pieces() const { return pointers_; }

 private:
  std::vector<std::vector<Regions::Run>> runs_;
  std::vector<Piece> pieces_;
  std::vector<const Piece*> pointers_;
};

}  // namespace rpca
