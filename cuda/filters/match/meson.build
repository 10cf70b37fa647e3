core_sources += files('boxes.cpp', 'luma.cpp', 'match.cpp', 'merit_maps.cpp',
                      'pattern.cpp', 'subpixel.cpp')
core_kernels += files('match.cu', 'merit_maps.cu')
