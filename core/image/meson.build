core_sources += files('bit_mask.cpp', 'grid.cpp', 'matte.cpp', 'regions.cpp', 'smooth_field.cpp')
