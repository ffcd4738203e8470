subdir('io')
subdir('commands/watch')

cli11_dep = dependency('CLI11', include_type: 'system')

command_deps = [io_dep, tbb_dep, dependency('iconv')]
# For --show.
foreach name : ['gstreamer-app-1.0', 'gstreamer-video-1.0']
  command_deps += dependency(name, include_type: 'system')
endforeach

command_sources = files(
  'cli/config.cpp',
  'cli/console.cpp',
  'cli/dispatch.cpp',
  'cli/exit.cpp',
  'cli/flags.cpp',
  'cli/manual.cpp',
  'cli/output_file.cpp',
  'cli/program.cpp',
  'cli/signals.cpp',
  'commands/common/csv.cpp',
  'commands/common/event_log.cpp',
  'commands/common/input.cpp',
  'commands/common/json.cpp',
  'commands/common/output.cpp',
  'commands/common/overlay.cpp',
  'commands/common/preview.cpp',
  'commands/common/private_file.cpp',
  'commands/common/track_log.cpp',
  'commands/common/window.cpp',
  'commands/decompose/decompose_command.cpp',
  'commands/decompose/frame_matrix.cpp',
  'commands/decompose/npy_file.cpp',
  'commands/decompose/result_file.cpp',
  'commands/decompose/solver_flags.cpp',
  'commands/decompose/table/layout.cpp',
  'commands/decompose/table/numbers.cpp',
  'commands/decompose/table/spreadsheet.cpp',
  'commands/decompose/table/table_file.cpp',
  'commands/plate/plate_command.cpp',
  'commands/plate/sampler.cpp',
  'commands/split/split_command.cpp',
)

# Everything but main(), so that tests and benchmarks read and write video as the command does.
libcommand = static_library(
  'command',
  command_sources,
  watch_sources,
  cpp_args: '-DRPCA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [command_deps, watch_deps, cli11_dep, dependency('tomlplusplus', include_type: 'system')],
)
command_dep = declare_dependency(link_with: libcommand, include_directories: '.', dependencies: command_deps)

rpca_command = executable('rpca', 'main.cpp', dependencies: command_dep, install: true, install_rpath: library_rpath)

custom_target(
  output: 'rpca.1',
  command: [rpca_command, '--man-page'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
subdir('completion')
subdir('service')
