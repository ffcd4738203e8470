kernel_sources = []
kernel_sources += files('dense_eigen.cpp', 'dense_products.cpp', 'dense_steps.cpp')
kernel_sources += files('detect.cpp', 'mask.cpp', 'plate.cpp', 'video.cpp', 'warp.cpp')
