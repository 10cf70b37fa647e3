core_sources += files('convolution.cpp', 'gaussian.cpp')
core_kernels += files('convolution.cu', 'gaussian.cu')
