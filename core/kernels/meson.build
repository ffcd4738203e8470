kernel_sources = []
kernel_sources += files('dense_eigen.cpp', 'dense_products.cpp', 'dense_steps.cpp')
kernel_sources += files('mask.cpp', 'video.cpp')
