core_sources += files('tasks.cpp', 'workers.cpp')
