core_sources += files('bit_mask.cpp', 'grid.cpp', 'regions.cpp', 'smooth_field.cpp')
