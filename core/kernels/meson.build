core_sources += files('dense_eigen.cpp', 'dense_products.cpp', 'dense_steps.cpp')
core_sources += files('video.cpp')
