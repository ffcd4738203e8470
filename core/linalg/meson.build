core_sources += files('partial_eigen.cpp', 'products.cpp', 'spectrum.cpp', 'symmetric_eigen.cpp', 'tiles.cpp')
