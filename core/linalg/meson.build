core_sources += files('parallel.cpp', 'partial_eigen.cpp', 'products.cpp', 'spectrum.cpp', 'symmetric_eigen.cpp', 'tiles.cpp')
