core_sources += files(
  'cell_history.cpp',
  'cover_watch.cpp',
  'damage_watch.cpp',
  'ghosts.cpp',
  'learner.cpp',
  'scene_watch.cpp',
)
