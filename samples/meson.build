library_sample = executable(
  'library',
  'library.cpp',
  dependencies: [rpca_dep, opencv_dep, cxx.find_library('opencv_videoio')],
)
boxes_sample = executable('boxes', 'boxes.cpp', dependencies: gst_video_dep)
