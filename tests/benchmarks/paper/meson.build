benchmarks += executable(
  'rpca-paper',
  files('backgrounds.cpp', 'denoising.cpp', 'experiment.cpp', 'faces.cpp', 'main.cpp', 'speed.cpp'),
  cpp_args: '-DRPCA_COMMAND="@0@"'.format(rpca_command.full_path()),
  dependencies: [command_dep, rpca_internal_dep],
  override_options: test_options,
)
