core_sources += files('motion.cpp', 'object_finder.cpp', 'zones.cpp')
