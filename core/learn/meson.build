core_sources += files(
  'anchor.cpp',
  'atlas.cpp',
  'cell_history.cpp',
  'cover_watch.cpp',
  'damage_watch.cpp',
  'ghosts.cpp',
  'learner.cpp',
  'scene_watch.cpp',
)
