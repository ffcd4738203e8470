core_sources += files('file.cpp', 'model_file.cpp')
