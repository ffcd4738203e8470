test(
  'kernels',
  executable(
    'kernels-test',
    files('detect_test.cpp', 'mask_test.cpp', 'plate_test.cpp', 'video_test.cpp', 'warp_test.cpp'),
    include_directories: test_includes,
    dependencies: [rpca_internal_dep, gtest_dep],
    override_options: test_options,
  ),
  timeout: 300,
)
