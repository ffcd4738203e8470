core_sources += files('basis.cpp', 'model.cpp', 'projector.cpp', 'sketch.cpp', 'update.cpp', 'window.cpp')
