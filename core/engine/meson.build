core_sources += files('look_ahead.cpp', 'model_saver.cpp', 'session.cpp')
