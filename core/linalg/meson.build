core_sources += files('parallel.cpp', 'products.cpp', 'spectrum.cpp', 'symmetric_eigen.cpp', 'tiles.cpp')
