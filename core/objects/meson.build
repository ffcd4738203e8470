core_sources += files('motion.cpp', 'object_finder.cpp', 'tracker.cpp', 'zones.cpp')
