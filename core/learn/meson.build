core_sources += files('cell_history.cpp', 'ghosts.cpp', 'learner.cpp', 'scene_watch.cpp')
