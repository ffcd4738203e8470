#include "stream/model.hpp"

#include <numeric>
#include <utility>

namespace rpca {

Model::Model(Basis full, Basis grid) : full_{std::move(full)}, grid_{std::move(grid)} { measure_blocks(); }

Model::Model(const Geometry& geometry, const Picture& picture)
    : Model{Basis{geometry.full, picture.full.view()}, Basis{geometry.grid, picture.grid.view()}} {}

void Model::adopt(ConstFrameView full, ConstFrameView grid, const Lighting& lighting, const cv::Mat1b& cells) {
  full_.adopt(full, lighting, cells);
  grid_.adopt(grid, lighting, cells);
  measure_blocks();
}

void Model::measure_blocks() {
  for (int k = 0; k < rank(); ++k) {
    for (int c = 0; c < grid_.layout().plane_count(); ++c) {
      const cv::Mat1s image = grid_.image(k, c);
      cv::Mat1f& means = block_means_[k][c];
      means.create(blocks_of(image.size()));
      for (int y = 0; y < means.rows; ++y) {
        for (int x = 0; x < means.cols; ++x) {
          const cv::Rect cells = cells_of_block(x, y, image.size());
          int sum = 0;
          for (int row = cells.y; row < cells.br().y; ++row) {
            sum = std::accumulate(image[row] + cells.x, image[row] + cells.br().x, sum);
          }
          means(y, x) = static_cast<float>(sum) / static_cast<float>(cells.area() * kernels::kByteBasisScale);
        }
      }
    }
  }
}

}  // namespace rpca
