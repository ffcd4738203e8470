camera_test = executable(
  'camera-test',
  files('device_test.cpp', 'parts_test.cpp', 'protocol_test.cpp'),
  cpp_args: [
    '-DRPCA_TEST_CAMERA="@0@"'.format(test_camera.full_path()),
    '-DRPCA_GATEWAY="@0@"'.format(meson.current_source_dir() / 'gateway.py'),
  ],
  dependencies: rig_dep,
  override_options: test_options,
)

test(
  'protocols',
  find_program('../watch/side-by-side.sh'),
  args: camera_test,
  depends: [rpca_command, test_camera],
  env: test_env,
  timeout: 600,
)
