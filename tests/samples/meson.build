test(
  'samples',
  executable(
    'samples-test',
    'campus_test.cpp',
    'samples_test.cpp',
    cpp_args: [
      '-DSAMPLE_SOURCES="@0@"'.format(meson.project_source_root() / 'samples'),
      '-DSAMPLE_PROGRAMS="@0@"'.format(meson.project_build_root() / 'samples'),
    ],
    dependencies: [gtest_dep, gst_video_dep, scene_dep, opencv_dep, cxx.find_library('opencv_videoio')],
    override_options: test_options,
  ),
  depends: [library_sample, boxes_sample, gstrpca_plugin],
  env: test_env,
  suite: 'samples',
  timeout: 300,
)
