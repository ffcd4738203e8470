cli11_dep = dependency('CLI11', include_type: 'system')

command_deps = [gstrpca_dep, tbb_dep, opencv_dep]
foreach name : ['gstreamer-app-1.0', 'gstreamer-audio-1.0', 'libjpeg', 'libpng', 'libtiff-4']
  command_deps += dependency(name, include_type: 'system')
endforeach
# Only the headers: media/libav.cpp loads the library when it is needed.
command_deps += dependency('libavcodec', include_type: 'system').partial_dependency(compile_args: true)

command_sources = files(
  'cli/console.cpp',
  'cli/dispatch.cpp',
  'cli/flags.cpp',
  'cli/manual.cpp',
  'cli/output_file.cpp',
  'cli/program.cpp',
  'cli/signals.cpp',
  'decompose/frame_matrix.cpp',
  'decompose/decompose_command.cpp',
  'decompose/npy_file.cpp',
  'decompose/solver_flags.cpp',
  'images/codecs.cpp',
  'images/image_input.cpp',
  'images/image_writer.cpp',
  'images/jpeg.cpp',
  'images/names.cpp',
  'images/png.cpp',
  'images/tiff.cpp',
  'media/concealment.cpp',
  'media/containers.cpp',
  'media/convert.cpp',
  'media/decoder.cpp',
  'media/deep_decoder.cpp',
  'media/download_check.cpp',
  'media/ffv1_encoder.cpp',
  'media/frame_feed.cpp',
  'media/input.cpp',
  'media/libav.cpp',
  'media/loss_counter.cpp',
  'media/mask_coder.cpp',
  'media/normaliser.cpp',
  'media/picture.cpp',
  'media/pipeline.cpp',
  'media/repairs.cpp',
  'media/sound.cpp',
  'media/structure_check.cpp',
  'media/video_input.cpp',
  'media/video_writer.cpp',
  'media/window.cpp',
  'media/writer.cpp',
  'media/y4m.cpp',
  'plate/plate_command.cpp',
  'plate/sampler.cpp',
  'split/preview.cpp',
  'split/separator.cpp',
  'split/split_command.cpp',
  'watch/address.cpp',
  'watch/camera.cpp',
  'watch/clip.cpp',
  'watch/connection.cpp',
  'watch/event_log.cpp',
  'watch/recorder.cpp',
  'watch/watch_command.cpp',
)

# Everything but main(), so that tests and benchmarks read and write video as the command does.
libcommand = static_library(
  'command',
  command_sources,
  cpp_args: '-DRPCA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [command_deps, cli11_dep],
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
