command_test = executable(
  'command-test',
  files('archive_test.cpp', 'clips.cpp', 'command_test.cpp', 'damage_test.cpp', 'images_test.cpp', 'lab_test.cpp', 'learning_test.cpp', 'packets_test.cpp', 'pictures_test.cpp', 'service_test.cpp', 'sound_test.cpp', 'tracks_test.cpp', 'writer_test.cpp', 'video_test.cpp'),
  cpp_args: [
    '-DRPCA_UNIT="@0@"'.format(meson.project_build_root() / 'pipelines/service/rpca@.service'),
    '-DRPCA_UNIT_SETTINGS="@0@"'.format(meson.project_source_root() / 'pipelines/service/service.toml'),
  ],
  dependencies: [rig_dep, scene_dep, dependency('nlohmann_json', include_type: 'system')],
  override_options: test_options,
)

test('command', command_test, depends: [rpca_command, gstrpca_plugin], env: test_env, timeout: 600)
