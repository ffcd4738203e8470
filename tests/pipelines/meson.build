rig_dep = declare_dependency(
  link_with: static_library(
    'rig',
    'watch/rig.cpp',
    dependencies: [command_dep, gtest_dep],
    override_options: test_options,
  ),
  include_directories: '.',
  compile_args: [
    '-DRPCA_COMMAND="@0@"'.format(rpca_command.full_path()),
    '-DRPCA_RECIPES="@0@"'.format(meson.project_source_root() / 'pipelines/recipes'),
  ],
  dependencies: [command_dep, gtest_dep],
)

subdir('command')
subdir('decompose')
subdir('watch')
subdir('camera')
