core_sources += files('fields.cpp', 'motion.cpp', 'object_finder.cpp', 'tracker.cpp', 'zones.cpp')
