gst_video_dep = dependency('gstreamer-video-1.0', version: '>= 1.22', include_type: 'system')
plugin_deps = [rpca_dep, gst_video_dep, opencv_dep, threads_dep, fmt_dep]

# Everything but the plugin's entry point, so that a program can carry the elements within itself.
libelements = static_library(
  'elements',
  'backlog.cpp',
  'branch.cpp',
  'caps.cpp',
  'cutout.cpp',
  'delay_line.cpp',
  'elements.cpp',
  'messages.cpp',
  'orientation.cpp',
  'picture.cpp',
  'port.cpp',
  'properties.cpp',
  'queries.cpp',
  'scene.cpp',
  'separator.cpp',
  'splitter.cpp',
  'timing.cpp',
  'video.cpp',
  include_directories: '..',
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'inlineshidden',
)
gstrpca_dep = declare_dependency(link_with: libelements, include_directories: '..', dependencies: plugin_deps)

gstrpca_plugin = shared_module(
  'gstrpca',
  'plugin.cpp',
  cpp_args: ['-DPACKAGE="@0@"'.format(meson.project_name()), '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: gstrpca_dep,
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: plugin_install_dir,
  install_rpath: library_rpath,
)
