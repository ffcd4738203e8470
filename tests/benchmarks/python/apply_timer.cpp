// The C++ call that speed.py compares with: apply-timer FRAMES.raw WIDTH HEIGHT WARM_UP THREADS
// It prints the wall time and the CPU time of one BGR frame, in seconds.
#include <chrono>
#include <ctime>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "rpca/opencv.hpp"

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  std::ifstream file{argv[1], std::ios::binary};
  std::vector<cv::Mat> frames;
  for (;;) {
    const cv::Mat frame(std::stoi(argv[3]), std::stoi(argv[2]), CV_8UC3);
    if (!file.read(reinterpret_cast<char*>(frame.data), frame.dataend - frame.datastart)) break;
    frames.push_back(frame);
  }
  const auto warm_up = frames.begin() + std::stoi(argv[4]);
  rpca::BackgroundSubtractor subtractor{{.threads = std::stoi(argv[5])}};
  cv::Mat mask;
  for (const cv::Mat& frame : std::span{frames.begin(), warm_up}) subtractor.apply(frame, mask);

  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  for (const cv::Mat& frame : std::span{warm_up, frames.end()}) subtractor.apply(frame, mask);
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  const auto count = static_cast<double>(frames.end() - warm_up);
  std::cout << wall.count() / count << ' ' << cpu / count << '\n';
}
