plugins_test = executable(
  'plugins-test',
  'branches_test.cpp',
  'buffers_test.cpp',
  'features_test.cpp',
  'live_test.cpp',
  'objects_test.cpp',
  'stream_test.cpp',
  'stress_test.cpp',
  '../support/test_pipeline.cpp',
  dependencies: [gtest_dep, scene_dep, plugin_parts_dep, tbb_dep, gst_analytics_dep, dependency('gstreamer-controller-1.0', include_type: 'system')],
  override_options: test_options,
)
test('plugins', plugins_test, env: test_env, depends: gstrpca_plugin, timeout: 900)

pictures_test = executable(
  'pictures-test',
  'pictures_test.cpp',
  cpp_args: '-DRPCA_COMMAND="@0@"'.format(rpca_command.full_path()),
  dependencies: [gtest_dep, scene_dep, plugin_parts_dep, dependency('zlib')],
  override_options: test_options,
)
test('pictures', pictures_test, env: test_env, depends: rpca_command, timeout: 300)
