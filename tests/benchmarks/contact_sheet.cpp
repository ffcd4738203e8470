#include "contact_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "support/planes.hpp"

namespace rpca::bench {
namespace {

constexpr int kColumns = 5;
constexpr int kTileWidth = 320;
constexpr int kTimelineHeight = 100;
const cv::Vec3b kFound{255, 255, 255};
const cv::Vec3b kExtra{40, 40, 255};
const cv::Vec3b kMissed{255, 150, 0};

cv::Mat3b tile(const cv::Mat& picture) {
  cv::Mat3b scaled;
  cv::resize(picture, scaled, {kTileWidth, picture.rows * kTileWidth / picture.cols}, 0, 0, cv::INTER_AREA);
  return scaled;
}

cv::Mat3b against_truth(const cv::Mat1b& mask, const cv::Mat1b& truth) {
  cv::Mat3b picture(mask.size(), cv::Vec3b::all(60));
  picture.setTo(cv::Vec3b::all(130), mask);
  picture.setTo(cv::Vec3b{}, truth == 0);
  picture.setTo(kMissed, truth == 255);
  picture.setTo(kExtra, mask & (truth == 0));
  picture.setTo(kFound, mask & (truth == 255));
  return picture;
}

void label(cv::Mat3b& picture, const std::string& text) {
  cv::putText(picture, text, {4, 16}, cv::FONT_HERSHEY_SIMPLEX, 0.5, {0, 0, 0}, 3, cv::LINE_AA);
  cv::putText(picture, text, {4, 16}, cv::FONT_HERSHEY_SIMPLEX, 0.5, {0, 255, 255}, 1, cv::LINE_AA);
}

void save(const cv::Mat& picture, const std::filesystem::path& file) {
  std::filesystem::create_directories(file.parent_path());
  if (!cv::imwrite(file, picture)) throw std::runtime_error(fmt::format("cannot write {}", file.string()));
}

}  // namespace

ContactSheet::ContactSheet(const Clip& clip, std::vector<int> chosen)
    : clip_{clip}, chosen_{std::move(chosen)}, columns_(chosen_.empty() ? kColumns : chosen_.size()) {}

void ContactSheet::add(int index, const test::MaskScore& score, Contender& contender) {
  const std::size_t slot = chosen_.empty() ? scores_.size() * kColumns / clip_.scored.size()
                                           : std::ranges::find(chosen_, index) - chosen_.begin();
  scores_.push_back(score);
  const std::int64_t errors = score.extra + score.missed;
  if (slot >= columns_.size() || errors <= columns_[slot].errors) return;
  columns_[slot] = {index, errors, contender.background(), contender.mask()};
}

cv::Mat3b ContactSheet::draw(const Column& column) const {
  const io::VideoFrame& truth = clip_.truth[column.index];
  cv::Mat3b input = tile(test::to_bgr(to_frame(clip_.frames[column.index])));
  label(input, fmt::format("{} {}", clip_.name, column.index));
  if (column.background.view()) input.push_back(tile(test::to_bgr(column.background)));
  input.push_back(tile(against_truth(test::as_mat(column.mask), test::as_mat(truth.format(), truth.view()))));
  return input;
}

cv::Mat3b ContactSheet::timeline(int width) const {
  std::int64_t most = 1;
  for (const test::MaskScore& score : scores_) most = std::max(most, score.found + score.extra + score.missed);
  cv::Mat3b chart(kTimelineHeight, width, cv::Vec3b{});
  for (int x = 0; x < width; ++x) {
    const test::MaskScore& score = scores_[x * scores_.size() / width];
    int top = kTimelineHeight;
    for (const auto& [pixels, colour] :
         {std::pair{score.extra, kExtra}, {score.missed, kMissed}, {score.found, kFound}}) {
      const int height = pixels * kTimelineHeight / most;
      top -= height;
      chart({x, top, 1, height}) = colour;
    }
  }
  label(chart, fmt::format("frames {} to {}", clip_.scored.front(), clip_.scored.back()));
  return chart;
}

void ContactSheet::write(const std::filesystem::path& file) const {
  std::vector<cv::Mat> columns;
  for (const Column& column : columns_) {
    if (column.index >= 0) columns.push_back(draw(column));
  }
  if (columns.empty()) throw std::runtime_error(fmt::format("{} scores none of the chosen frames", clip_.name));
  cv::Mat sheet;
  cv::hconcat(columns, sheet);
  sheet.push_back(cv::Mat{timeline(sheet.cols)});
  save(sheet, file);
}

void write_plate_sheet(const Frame& plate, const Frame& truth, const std::filesystem::path& file) {
  std::vector<cv::Mat> tiles{test::to_bgr(plate), test::to_bgr(truth), {}};
  cv::absdiff(tiles[0], tiles[1], tiles[2]);
  tiles[2] *= 4;
  for (cv::Mat& picture : tiles) picture = tile(picture);
  cv::Mat sheet;
  cv::hconcat(tiles, sheet);
  save(sheet, file);
}

}  // namespace rpca::bench
