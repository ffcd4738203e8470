core_sources += files(
  'analyser.cpp',
  'cleanup.cpp',
  'detector.cpp',
  'evidence.cpp',
  'light_meter.cpp',
  'observation.cpp',
  'shadows.cpp',
  'stabiliser.cpp',
  'texture.cpp',
)
