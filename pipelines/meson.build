cli11_dep = dependency('CLI11', include_type: 'system')

command_deps = [rpca_dep, threads_dep, fmt_dep, dependency('gstreamer-video-1.0', include_type: 'system')]
command_sources = files(
  'cli/console.cpp',
  'cli/dispatch.cpp',
  'cli/flags.cpp',
  'cli/manual.cpp',
  'cli/output_file.cpp',
  'cli/signals.cpp',
)

# Everything but main(), so that tests and benchmarks read and write video as the command does.
libcommand = static_library(
  'command',
  command_sources,
  cpp_args: '-DRPCA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [command_deps, cli11_dep],
)
command_dep = declare_dependency(link_with: libcommand, include_directories: '.', dependencies: command_deps)

rpca_command = executable('rpca', 'main.cpp', dependencies: command_dep, install: true)

custom_target(
  output: 'rpca.1',
  command: [rpca_command, '--man-page'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
subdir('completion')
