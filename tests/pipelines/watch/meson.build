test_camera = executable(
  'test-camera',
  'test_camera.cpp',
  dependencies: [
    dependency('gstreamer-rtsp-server-1.0', include_type: 'system'),
    dependency('gstreamer-app-1.0', include_type: 'system'),
    dependency('gstreamer-video-1.0', include_type: 'system'),
    dependency('gio-2.0', include_type: 'system'),
  ],
)

watch_test = executable(
  'watch-test',
  files(
    'alerts_test.cpp',
    'clips_test.cpp',
    'file_test.cpp',
    'folder_test.cpp',
    'live_test.cpp',
    'parts_test.cpp',
    'quick_test.cpp',
    'unattended_test.cpp',
  ),
  cpp_args: '-DRPCA_TEST_CAMERA="@0@"'.format(test_camera.full_path()),
  dependencies: [rig_dep, dependency('nlohmann_json', include_type: 'system')],
  override_options: test_options,
)

test('watch', watch_test, args: '--gtest_filter=-Live.*', depends: rpca_command, env: test_env, timeout: 300)
test(
  'cameras',
  find_program('side-by-side.sh'),
  args: [watch_test, '--gtest_filter=Live.*'],
  depends: [rpca_command, test_camera],
  env: test_env,
  timeout: 600,
)
test('review-page', find_program('page_test.py'), args: rpca_command, timeout: 600)
