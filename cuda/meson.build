nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
with_cuda = nvcc.found()

core_defines = ['-DCUDAFFT_WITH_CUDA=@0@'.format(with_cuda.to_int()),
                '-DCUDAFFT_REVERSE_HOST_LOOPS=@0@'.format(get_option('reverse_host_loops').to_int())]
core_dependencies = [dependency('openmp'), dependency('kissfft-float')]
core_sources = files(
  'fft/factors.cpp',
  'fft/kiss_plan.cpp',
  'image/frame.cpp',
  'image/paint.cpp',
  'passes/line_engine.cpp',
  'passes/middle_stages.cpp',
  'passes/resample_plan.cpp',
  'passes/resampler.cpp',
  'passes/spectrum_passes.cpp',
  'runtime/device.cpp',
  'runtime/host_device.cpp',
)
# Built only with CUDA: C++ that calls the toolkit, and the files that instantiate kernels for the GPU.
core_gpu_sources = files('fft/cufft_plan.cpp', 'runtime/gpu_device.cpp')
core_kernels = files('image/paint.cu', 'passes/resampler.cu', 'passes/spectrum_passes.cu')

subdir('lens')
foreach filter : ['denoise', 'linear', 'match', 'rotate', 'scale', 'undistort']
  subdir('filters' / filter)
endforeach

cuda_dependency = dependency('', required: false)
if with_cuda
  subdir('runtime')
  core_dependencies += cuda_dependency
  core_sources += [core_gpu_sources, compile_for_gpu.process(core_kernels)]
endif

core_library = static_library('cudafft-core', core_sources,
  include_directories: root_include,
  cpp_args: core_defines + ['-O3', '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast'],
  dependencies: core_dependencies,
  pic: true)

core = declare_dependency(link_with: core_library, include_directories: root_include,
  compile_args: core_defines, dependencies: core_dependencies)
