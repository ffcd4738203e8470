core_sources += files('motion.cpp', 'zones.cpp')
