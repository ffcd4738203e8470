core_sources += files('table.cpp', 'values.cpp')
