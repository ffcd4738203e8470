test(
  'engine',
  executable(
    'engine-test',
    files(
      'alarms_test.cpp',
      'aligner_test.cpp',
      'engine_test.cpp',
      'measurement_test.cpp',
      'plate_test.cpp',
      'playback.cpp',
      'scenes_test.cpp',
      'session_test.cpp',
      'sight_test.cpp',
      'solver_guard_test.cpp',
      'studio.cpp',
      'tracks_test.cpp',
      'workers_test.cpp',
    ),
    dependencies: [gtest_dep, rpca_internal_dep, scene_dep],
    override_options: test_options,
  ),
  timeout: 300,
)
