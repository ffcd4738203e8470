test(
  'objects',
  executable(
    'objects-test',
    files(
      'motion_test.cpp',
      'site_test.cpp',
      'track_ids_test.cpp',
      'travel_judge_test.cpp',
      'zones_test.cpp',
    ),
    dependencies: [rpca_internal_dep, gtest_dep],
    override_options: test_options,
  ),
)
