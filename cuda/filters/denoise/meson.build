core_sources += files('history.cpp', 'noise_meter.cpp', 'wiener.cpp')
core_kernels += files('wiener.cu')
