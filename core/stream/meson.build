core_sources += files('format.cpp', 'frame.cpp')
