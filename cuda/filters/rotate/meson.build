core_sources += files('chroma_shift.cpp', 'geometry.cpp', 'rotate.cpp', 'shear_rotator.cpp', 'shears.cpp')
core_kernels += files('chroma_shift.cu')
