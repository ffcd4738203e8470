// The library without GStreamer: splits the cv::Mat frames that OpenCV reads, and prints what moves.
//
//   opencv='-isystem /usr/include/opencv4 -lopencv_core -lopencv_videoio'
//   g++ -std=c++20 library.cpp $(pkg-config --cflags --libs rpca) $opencv
//   ./a.out campus.mp4
#include <exception>
#include <iostream>
#include <opencv2/videoio.hpp>
#include <rpca/engine.hpp>

namespace {

rpca::FrameView view(cv::Mat& picture) { return {{picture.data}, {static_cast<std::ptrdiff_t>(picture.step)}}; }

void split(const char* file) {
  cv::VideoCapture video{file};
  cv::Mat frame;
  if (!video.read(frame)) throw std::runtime_error(std::string{"cannot read "} + file);

  rpca::Engine engine{{&rpca::pixel_format("BGR"), frame.cols, frame.rows}, rpca::Settings{}};
  cv::Mat background(frame.size(), CV_8UC3);
  cv::Mat mask(frame.size(), CV_8UC1);
  rpca::Outputs outputs;
  outputs.background = view(background);
  outputs.mask = view(mask);

  const double frame_rate = video.get(cv::CAP_PROP_FPS);
  int index = 0;
  do {
    const double time = index++ / frame_rate;
    const rpca::FrameReport& report = engine.split(view(frame), time, outputs);
    std::cout << time << " s: " << report.objects.size() << " objects, " << cv::countNonZero(mask) << " pixels\n";
  } while (video.read(frame));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("usage: library VIDEO");
    split(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
