core_sources += files('memory.cpp', 'table.cpp', 'text.cpp', 'values.cpp')
