gst_video_dep = dependency('gstreamer-video-1.0', version: '>= 1.22', include_type: 'system')
plugin_deps = [rpca_dep, gst_video_dep, opencv_dep, threads_dep, fmt_dep]
foreach name : ['libjpeg', 'libpng', 'libtiff-4']
  plugin_deps += dependency(name, include_type: 'system')
endforeach
# GStreamer has had it since 1.24.
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: false, include_type: 'system')
if gst_analytics_dep.found()
  gst_analytics_dep = declare_dependency(dependencies: gst_analytics_dep, compile_args: '-DRPCA_HAS_ANALYTICS')
endif
plugin_deps += gst_analytics_dep

gstrpca_plugin = shared_module(
  'gstrpca',
  'backlog.cpp',
  'caps.cpp',
  'cutout.cpp',
  'delay_line.cpp',
  'elements.cpp',
  'frame_stream.cpp',
  'messages.cpp',
  'metas.cpp',
  'output_frames.cpp',
  'output_pad.cpp',
  'pictures/decodebin.cpp',
  'pictures/jpeg.cpp',
  'pictures/picture_file.cpp',
  'pictures/png.cpp',
  'pictures/tiff.cpp',
  'properties.cpp',
  'queries.cpp',
  'queued_pusher.cpp',
  'shared_session.cpp',
  'structures.cpp',
  'timing.cpp',
  'video.cpp',
  cpp_args: ['-DPACKAGE="@0@"'.format(meson.project_name()), '-DVERSION="@0@"'.format(meson.project_version())],
  include_directories: '..',
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=@0@'.format(meson.current_source_dir() / 'exports.map'),
  link_depends: 'exports.map',
  install: true,
  install_dir: plugin_install_dir,
  install_rpath: library_rpath,
)
