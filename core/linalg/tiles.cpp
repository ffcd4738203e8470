#include "linalg/tiles.hpp"

#include <bit>
#include <numeric>

#include "parallel/tasks.hpp"

namespace rpca::linalg {
namespace {

// Long enough to pay for the sums across lanes that end a dot product, short enough to stay in the cache.
std::size_t tile_height(std::size_t rows, std::size_t cols) {
  if (rows <= cols) return rows;
  const std::size_t tiles = divide_up(rows, cols <= 64 ? 496 : 240);
  return tiles == 1 ? rows : padded(divide_up(rows, tiles));
}

// Each share has scratch tiles and square sums of its own, which must stay small beside the matrix.
std::size_t share_count(std::size_t rows, std::size_t cols, std::size_t tiles) {
  constexpr std::size_t kMaxShares = 64;
  return std::bit_floor(std::clamp<std::size_t>(std::min(tiles / 2, rows / (8 * cols)), 1, kMaxShares));
}

}  // namespace

Tiling::Tiling(std::size_t rows, std::size_t cols)
    : rows_{rows},
      cols_{cols},
      height_{tile_height(rows, cols)},
      count_{divide_up(rows, height_)},
      shares_{share_count(rows, cols, count_)} {}

void Tiling::for_each(const Visit& visit) const {
  run_tasks(shares_, [&](std::size_t share) {
    for (std::size_t tile = share * count_ / shares_; tile < (share + 1) * count_ / shares_; ++tile) visit(share, tile);
  });
}

double Tiling::sum(const std::function<double(std::size_t, std::size_t)>& term) const {
  std::vector<double> terms(count_);
  for_each([&](std::size_t share, std::size_t tile) { terms[tile] = term(share, tile); });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

Tiles Tiling::zeros() const {
  Tiles tiles(count_);
  for_each([&](std::size_t, std::size_t tile) { tiles[tile].reset(cols_, height_); });
  return tiles;
}

Tiles Tiling::scratch() const { return {shares_, Tile{cols_, height_}}; }

Tiles Tiling::cut(const Matrix& matrix, double factor) const {
  Tiles tiles(count_);
  const std::size_t step = matrix.cols() == 1 ? 0 : 1;
  for_each([&](std::size_t, std::size_t tile) {
    tiles[tile].reset(cols_, height_);
    const Rows<float> out = tiles[tile].view();
    for (std::size_t i = 0; i < rows_in(tile); ++i) {
      const float* row = &matrix.values()[(first_row(tile) + i) * matrix.cols()];
      for (std::size_t j = 0; j < out.rows; ++j) out(j, i) = static_cast<float>(row[j * step] * factor);
    }
  });
  return tiles;
}

Matrix Tiling::join(const Tiles& tiles, double factor) const {
  Matrix matrix{rows_, cols_};
  for_each([&](std::size_t, std::size_t tile) {
    const Rows<const float> in = tiles[tile].view();
    for (std::size_t i = 0; i < rows_in(tile); ++i) {
      float* row = &matrix(first_row(tile) + i, 0);
      for (std::size_t j = 0; j < in.rows; ++j) row[j] = static_cast<float>(in(j, i) * factor);
    }
  });
  return matrix;
}

Block<double>& TileSum::collect() {
  std::swap(total_, parts_.front());
  const std::span<double> total = total_.flat();
  for (Block<double>& part : std::span{parts_}.subspan(1)) {
    const double one = 1;
    kernels::multiply(Factor<double>{&one, 0, 0}, {part.data(), 1, total.size(), 0}, {total.data(), 1, total.size(), 0},
                      Update::kAdd);
  }
  for (Block<double>& part : parts_) std::ranges::fill(part.flat(), 0);
  return total_;
}

}  // namespace rpca::linalg
