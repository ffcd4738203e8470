core_sources += files('exif.cpp', 'file.cpp', 'model_file.cpp', 'starting_model.cpp')
