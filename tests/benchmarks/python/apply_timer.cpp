// The C++ call that speed.py compares with: apply-timer FRAMES.raw WIDTH HEIGHT THREADS COUNT...
// It plays the BGR frames to and fro, and prints the wall time and the CPU time of a frame for each count of them.
#include <chrono>
#include <ctime>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "rpca/opencv.hpp"

int main(int argc, char** argv) try {
  if (argc < 6) return 2;
  std::ifstream file{argv[1], std::ios::binary};
  std::vector<cv::Mat> frames;
  for (;;) {
    const cv::Mat frame(std::stoi(argv[3]), std::stoi(argv[2]), CV_8UC3);
    if (!file.read(reinterpret_cast<char*>(frame.data), frame.dataend - frame.datastart)) break;
    frames.push_back(frame);
  }
  const std::vector<cv::Mat> backwards{frames.rbegin() + 1, frames.rend() - 1};
  frames.insert(frames.end(), backwards.begin(), backwards.end());

  rpca::BackgroundSubtractor subtractor{{.threads = std::stoi(argv[4])}};
  cv::Mat mask;
  std::size_t next = 0;
  for (const char* word : std::span{argv + 5, argv + argc}) {
    const int count = std::stoi(word);
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    for (int i = 0; i < count; ++i) subtractor.apply(frames[next++ % frames.size()], mask);
    const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    std::cout << wall.count() / count << ' ' << cpu / count << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
