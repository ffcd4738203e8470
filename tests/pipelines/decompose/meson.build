decompose_test = executable(
  'decompose-test',
  files('../../core/solvers/problems.cpp', '../command/clips.cpp', 'decompose_test.cpp', 'table_test.cpp'),
  dependencies: [rig_dep, scene_dep, dependency('nlohmann_json', include_type: 'system')],
  override_options: test_options,
)

test('decompose', decompose_test, depends: rpca_command, env: test_env, timeout: 300)
