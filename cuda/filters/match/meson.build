core_sources += files('../../passes/window_sums.cpp', 'boxes.cpp', 'luma.cpp', 'match.cpp', 'merit_maps.cpp',
                      'pattern.cpp', 'subpixel.cpp')
core_kernels += files('../../passes/window_sums.cu', 'match.cu', 'merit_maps.cu')
