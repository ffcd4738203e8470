core_sources += files('memory.cpp', 'table.cpp', 'values.cpp')
