plugins_test = executable(
  'plugins-test',
  'branches_test.cpp',
  'buffers_test.cpp',
  'features_test.cpp',
  'live_test.cpp',
  'stream_test.cpp',
  'stress_test.cpp',
  '../support/test_pipeline.cpp',
  dependencies: [gtest_dep, scene_dep, gstrpca_dep, dependency('gstreamer-controller-1.0', include_type: 'system')],
  override_options: test_options,
)
test('plugins', plugins_test, env: test_env, depends: gstrpca_plugin, timeout: 900)
