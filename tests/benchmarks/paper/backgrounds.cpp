// Section 4.1: the background of a video from a few frames that are drawn at random.

#include <fmt/core.h>

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "experiment.hpp"

namespace rpca::paper {
namespace {

constexpr int kDraws = 5;

struct Scene {
  std::string name;
  std::vector<int> counts;
  SolverOptions arpca;
};

Matrix draw_frames(const Matrix& clip, int count, int seed) {
  std::vector<int> order(clip.cols());
  std::iota(order.begin(), order.end(), 0);
  cv::RNG random(seed);
  cv::randShuffle(order, 1, &random);
  Matrix frames(clip.rows(), count);
  for (int j = 0; j < count; ++j) as_mat(clip).col(order[j]).copyTo(as_mat(frames).col(j));
  return frames;
}

Matrix median_of_frames(const Matrix& frames) {
  cv::Mat1f sorted;
  cv::sort(as_mat(frames), sorted, cv::SORT_EVERY_ROW);
  const cv::Mat1f middle = (sorted.col((sorted.cols - 1) / 2) + sorted.col(sorted.cols / 2)) / 2;
  Matrix median(frames.rows(), frames.cols());
  cv::repeat(middle, 1, sorted.cols, as_mat(median));
  return median;
}

// The first column as a picture, enlarged, under a label.
cv::Mat1b panel(const Matrix& matrix, int height, const std::string& label) {
  cv::Mat1b picture;
  as_mat(matrix).col(0).clone().reshape(1, height).convertTo(picture, CV_8U);
  cv::resize(picture, picture, {}, 2, 2, cv::INTER_NEAREST);
  cv::copyMakeBorder(picture, picture, 18, 0, 0, 2, cv::BORDER_CONSTANT, 255);
  cv::putText(picture, label, {2, 13}, cv::FONT_HERSHEY_SIMPLEX, 0.42, 0, 1, cv::LINE_AA);
  return picture;
}

void save(const cv::Mat1b& grid, const fs::path& path) {
  io::VideoFrame picture{io::FrameInfo{{&pixel_format("GRAY8"), grid.cols, grid.rows, true}}};
  grid.copyTo(cv::Mat1b(grid.rows, grid.cols, picture.pixels().planes[0], picture.pixels().strides[0]));
  cli::FileClaims claims{true};
  const auto writer = cli::open_output(path, claims);
  writer->write(picture);
  writer->finish(cli::Ending::kComplete);
}

void run_scene(const Scene& scene, const fs::path& data, const fs::path& out) {
  const cli::FrameMatrix clip = read_clip(data, scene.name, {.scale = 0.25, .grey = true});
  const Matrix all = clip.matrix();
  const Matrix truth = clip.read_like_a_frame(data / "clips" / scene.name / "background.png");
  const int height = static_cast<int>(clip.shape().lengths[0]);

  std::vector<std::string> head{"Frames"};
  std::vector<std::vector<cv::Mat>> panels;
  for (const int count : scene.counts) {
    head.push_back(std::to_string(count));
    panels.push_back({panel(draw_frames(all, count, 1), height, fmt::format("one of {} frames", count)),
                      panel(truth, height, "truth")});
  }
  print_head(fmt::format("{}: AGE in grey levels, the mean of {} draws", scene.name, kDraws), head);
  const auto score = [&](const std::string& name, const auto& background_of) {
    std::vector<std::string> row{name};
    for (std::size_t i = 0; i < scene.counts.size(); ++i) {
      const cv::Mat1f truths = cv::repeat(as_mat(truth), 1, scene.counts[i]);
      double error = 0;
      for (int seed = 1; seed <= kDraws; ++seed) {
        const Matrix found = background_of(draw_frames(all, scene.counts[i], seed));
        error += cv::norm(as_mat(found), truths, cv::NORM_L1) / static_cast<double>(truths.total()) / kDraws;
        if (seed == 1) panels[i].push_back(panel(found, height, name));
      }
      row.push_back(fmt::format("{:.2f}", error));
    }
    print_row(row);
  };
  score("median", median_of_frames);
  std::vector<Contender> contenders = baselines(1);
  contenders.push_back({"arpca", scene.arpca});
  for (const Contender& contender : contenders) {
    score(contender.name, [&](const Matrix& frames) { return converge(frames, contender.options).low_rank; });
  }

  std::vector<cv::Mat> strips(panels.size());
  for (std::size_t i = 0; i < panels.size(); ++i) cv::hconcat(panels[i], strips[i]);
  cv::Mat1b grid;
  cv::vconcat(strips, grid);
  save(grid, out / (scene.name + ".png"));
}

}  // namespace

void run_backgrounds(const fs::path& data, const fs::path& out) {
  fs::create_directories(out);
  run_scene({"CAVIAR1", {14, 21, 42, 63}, arpca(4.1, 1, 10, true)}, data, out);
  run_scene({"HighwayI", {5, 10, 20, 30}, arpca(3.5, 1.5, 3, true)}, data, out);
}

}  // namespace rpca::paper
