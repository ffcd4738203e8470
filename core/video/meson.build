core_sources += files(
  'clock.cpp',
  'format.cpp',
  'frame.cpp',
  'gather.cpp',
  'layout.cpp',
  'level_finder.cpp',
  'reducer.cpp',
  'warper.cpp',
)
