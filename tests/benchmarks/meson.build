bgsegm_dep = cxx.find_library('opencv_bgsegm', required: get_option('benchmarks'))
if not bgsegm_dep.found()
  subdir_done()
endif

benchmarks = []

benchmarks += executable(
  'rpca-bench',
  files(
    'accuracy.cpp',
    'clip.cpp',
    'contact_sheet.cpp',
    'contenders.cpp',
    'footage.cpp',
    'live/cameras.cpp',
    'live/pace.cpp',
    'live/soak.cpp',
    'main.cpp',
    'median.cpp',
    'pipeline.cpp',
    'plot.cpp',
    'speed.cpp',
    'stage.cpp',
    'timing.cpp',
    'tracking.cpp',
  ),
  cpp_args: '-DRPCA_PLUGIN_FOLDER="@0@"'.format(meson.project_build_root() / 'plugins'),
  dependencies: [
    command_dep,
    plugin_parts_dep,
    highway_dep,
    scene_dep,
    bgsegm_dep,
    cxx.find_library('opencv_imgcodecs'),
    cxx.find_library('opencv_video'),
  ],
  override_options: test_options,
)

subdir('paper')

alias_target('benchmarks', benchmarks, rpca_command, gstrpca_plugin)
