core_sources += files('header.cpp', 'npy.cpp')
