test(
  'opencv',
  executable(
    'opencv-test',
    'opencv_test.cpp',
    dependencies: [gtest_dep, rpca_dep, opencv_dep],
    override_options: test_options,
  ),
  timeout: 120,
)
