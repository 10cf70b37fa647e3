core_sources += files('undistort.cpp', '../../passes/warp.cpp', '../../passes/warp_run.cpp',
                      '../../passes/warp_texels.cpp')
core_kernels += files('../../passes/warp.cu')
