core_sources += files(
  'distance.cpp',
  'empty_scene.cpp',
  'fusion.cpp',
  'glimpses.cpp',
  'median.cpp',
  'patchwork.cpp',
  'steadiness.cpp',
  'support.cpp',
  'survey.cpp',
  'witness.cpp',
)
