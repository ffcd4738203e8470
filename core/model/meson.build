core_sources += files(
  'basis.cpp',
  'local_light.cpp',
  'model.cpp',
  'projector.cpp',
  'sketch.cpp',
  'update.cpp',
  'window.cpp',
)
