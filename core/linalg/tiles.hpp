#pragma once

#include <functional>
#include <vector>

#include "linalg/block.hpp"
#include "rpca/matrix.hpp"

namespace rpca::linalg {

/// Some hundreds of a matrix's rows, transposed: one row for each sample, so that vectors run along the pixels.
using Tile = Block<float>;
using Tiles = std::vector<Tile>;

/// How a matrix is cut into tiles, and the tiles into shares for the threads. Both follow from the shape alone, and
/// sums over shares are taken in order, so results never depend on the number of threads.
/// A matrix that is no taller than it is wide is one tile.
class Tiling {
 public:
  using Visit = std::function<void(std::size_t share, std::size_t tile)>;

  Tiling(std::size_t rows, std::size_t cols);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] bool wide() const { return rows_ < cols_; }
  [[nodiscard]] std::size_t height() const { return height_; }
  [[nodiscard]] std::size_t shares() const { return shares_; }
  [[nodiscard]] std::size_t first_row(std::size_t tile) const { return tile * height_; }
  [[nodiscard]] std::size_t rows_in(std::size_t tile) const { return std::min(height_, rows_ - first_row(tile)); }

  /// The tiles of one share are visited one after the other.
  void for_each(const Visit& visit) const;
  [[nodiscard]] double sum(const std::function<double(std::size_t share, std::size_t tile)>& term) const;

  /// A matrix of zeros.
  [[nodiscard]] Tiles zeros() const;
  /// One tile for each share.
  [[nodiscard]] Tiles scratch() const;
  /// `matrix` times `factor`. A single column stands for all.
  [[nodiscard]] Tiles cut(const Matrix& matrix, double factor) const;
  [[nodiscard]] Matrix join(const Tiles& tiles, double factor) const;

 private:
  std::size_t rows_;
  std::size_t cols_;
  std::size_t height_;
  std::size_t count_;
  std::size_t shares_;
};

/// A square matrix that is summed over tiles.
class TileSum {
 public:
  TileSum(std::size_t shares, std::size_t size) : parts_(shares, Block<double>{size, size}), total_{size, size} {}

  [[nodiscard]] Rows<double> part(std::size_t share) { return parts_[share].view(); }

  /// Ends one sum and begins the next. The caller may change the total.
  Block<double>& collect();

 private:
  std::vector<Block<double>> parts_;
  Block<double> total_;
};

}  // namespace rpca::linalg
