core_sources += files(
  'camera.cpp',
  'engine.cpp',
  'limits.cpp',
  'look_ahead.cpp',
  'model_saver.cpp',
  'plate_maker.cpp',
  'renderer.cpp',
  'scene_keeper.cpp',
  'session.cpp',
  'subtractor.cpp',
)
