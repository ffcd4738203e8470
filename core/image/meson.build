core_sources += files('regions.cpp')
