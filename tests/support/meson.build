# Unlike the tests themselves, this is optimised: it renders every frame that they use.
scene_library = static_library(
  'scene',
  files('planes.cpp', 'scores.cpp', 'synthetic_scene.cpp'),
  cpp_args: pixel_loop_args,
  include_directories: test_includes,
  dependencies: [rpca_dep, opencv_dep],
)
scene_dep = declare_dependency(link_with: scene_library, include_directories: test_includes, dependencies: rpca_dep)

test(
  'support',
  executable('support-test', 'scores_test.cpp', 'synthetic_scene_test.cpp', dependencies: [gtest_dep, scene_dep, opencv_dep], override_options: test_options),
)
