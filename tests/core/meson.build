core_test_sources = files('runtime_test.cpp')
core_test_kernels = files('runtime_test.cu')
foreach area : ['denoise', 'lens', 'lines', 'match', 'undistort']
  subdir(area)
endforeach
if with_cuda
  core_test_sources += compile_for_gpu.process(core_test_kernels)
endif

test('core', executable('test-core', core_test_sources, dependencies: testing), suite: 'core', timeout: 900)
