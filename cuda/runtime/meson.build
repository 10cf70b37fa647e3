# The CUDA toolkit, found beside nvcc. Meson 1.0's own CUDA support knows neither C++20 nor CUDA 13.
cuda_root = fs.parent(fs.parent(nvcc.full_path()))
cuda_target = cuda_root / 'targets' / host_machine.cpu_family() + '-linux'
if fs.is_dir(cuda_target)
  cuda_root = cuda_target
endif
cuda_library_dirs = [cuda_root / 'lib64', cuda_root / 'lib']
cuda_dependency = declare_dependency(
  compile_args: cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include'],
  link_args: ['-Wl,-rpath,' + ':'.join(cuda_library_dirs)],
  dependencies: [cpp.find_library('cudart_static', dirs: cuda_library_dirs),
                 cpp.find_library('cufft', dirs: cuda_library_dirs),
                 dependency('dl'), dependency('threads')])

nvcc_arguments = ['-std=c++20', '-O3', '--expt-relaxed-constexpr', '--extended-lambda',
                  '-Xcompiler', '-fPIC,-fvisibility=hidden,-Wall', '-I@SOURCE_DIR@'] + core_defines
foreach arch : get_option('gpu_archs')
  nvcc_arguments += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
endforeach
nvcc_arguments += '-gencode=arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_archs')[-1])
if get_option('werror')
  nvcc_arguments += '-Werror=all-warnings'
endif

ccache = find_program('ccache', required: false)
compile_for_gpu = generator(ccache.found() ? ccache : nvcc,
  arguments: (ccache.found() ? [nvcc.full_path()] : []) + nvcc_arguments +
             ['@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  output: '@BASENAME@.gpu.o',
  depfile: '@BASENAME@.gpu.d')
