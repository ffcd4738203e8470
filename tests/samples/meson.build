test(
  'samples',
  executable(
    'samples-test',
    'samples_test.cpp',
    cpp_args: [
      '-DSAMPLE_SOURCES="@0@"'.format(meson.project_source_root() / 'samples'),
      '-DSAMPLE_PROGRAMS="@0@"'.format(meson.project_build_root() / 'samples'),
    ],
    dependencies: [gtest_dep, gst_video_dep],
    override_options: test_options,
  ),
  depends: [library_sample, boxes_sample, gstrpca_plugin],
  env: test_env,
  suite: 'samples',
  timeout: 300,
)
