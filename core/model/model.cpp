#include "model/model.hpp"

#include <utility>

#include "image/grid.hpp"

namespace rpca {

namespace {

std::vector<ConstFrameView> views_of(std::span<const Pyramid* const> pictures, Frame Pyramid::* size) {
  std::vector<ConstFrameView> views;
  views.reserve(pictures.size());
  for (const Pyramid* picture : pictures) views.push_back((picture->*size).view());
  return views;
}

}  // namespace

Model::Model(const Geometry& geometry, const Pyramid& picture)
    : full_{geometry.full, picture.full.view()}, grid_{geometry.grid, picture.grid.view()} {
  measure_blocks();
}

Model::Model(const Model& last, std::span<const Pyramid* const> samples, const Factors& factors, Robustness robustness,
             const std::stop_token& stop)
    : full_{last.full_, views_of(samples, &Pyramid::full), factors, robustness, stop},
      grid_{last.grid_, views_of(samples, &Pyramid::grid), factors, robustness, stop},
      revision_{last.revision_ + 1} {
  measure_blocks();
}

Pyramid Model::draw(const Lighting& lighting) const {
  const auto drawn = [&](const Basis& basis) {
    Frame frame{basis.layout().format()};
    Projector projector;
    projector.prepare(basis, lighting);
    projector.draw(frame.view());
    return frame;
  };
  return {drawn(full_), drawn(grid_)};
}

void Model::adopt(ConstFrameView full, ConstFrameView grid, const Lighting& lighting, const BitMask& cells) {
  full_.adopt(full, lighting, cells);
  grid_.adopt(grid, lighting, cells);
  ++revision_;
  measure_blocks(&cells);
}

void Model::measure_blocks(const BitMask* changed) {
  using kernels::kBlock;
  const cv::Size blocks = size_of(grid_.layout().format()) / kBlock;
  std::vector<int> columns(static_cast<std::size_t>(blocks.width) * kBlock);
  for (int k = 0; k < rank(); ++k) {
    for (int c = 0; c < grid_.layout().plane_count(); ++c) {
      const cv::Mat1s image = grid_.image(k, c);
      cv::Mat1f& means = block_means_[k][c];
      means.create(blocks);
      for (int y = 0; y < blocks.height; ++y) {
        if (changed != nullptr && !changed->any_in_rows(y * kBlock, (y + 1) * kBlock)) continue;
        std::ranges::fill(columns, 0);
        for (int row = y * kBlock; row < (y + 1) * kBlock; ++row) {
          std::transform(columns.begin(), columns.end(), image[row], columns.begin(), std::plus{});
        }
        for (int x = 0; x < blocks.width; ++x) {
          const int* sums = &columns[static_cast<std::size_t>(x) * kBlock];
          means(y, x) =
              static_cast<float>(sums[0] + sums[1] + sums[2] + sums[3]) / (kBlock * kBlock * kernels::kByteBasisScale);
        }
      }
    }
  }
}

}  // namespace rpca
