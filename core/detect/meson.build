core_sources += files(
  'analyser.cpp',
  'blocks.cpp',
  'cleanup.cpp',
  'detector.cpp',
  'evidence.cpp',
  'light_meter.cpp',
  'observation.cpp',
  'outline.cpp',
  'patch_cutter.cpp',
  'shadows.cpp',
  'stabiliser.cpp',
  'texture.cpp',
)
