element_test_sources = files('harness.cpp', 'subjects.cpp', 'thread_sanitizer.cpp', 'video.cpp',
  'frames_test.cpp', 'metas_test.cpp', 'rotate_test.cpp', 'scale_test.cpp', 'stress_test.cpp')
if with_cuda
  element_test_sources += files('gpu_test.cpp')
endif
element_test_environment = plugin_environment
if get_option('b_sanitize') == 'thread'
  # GStreamer's scanner cannot load such a plugin, and the sanitizer cannot see OpenMP's barriers.
  element_test_environment += {'GST_REGISTRY_FORK': 'no', 'OMP_NUM_THREADS': '1'}
endif
if gstreamer_cuda.found()
  element_test_sources += files('clip_test.cpp', 'cuda_memory_test.cpp')
endif

element_test_sources += files('denoise_test.cpp', '../reference/wiener.cpp')

element_test_sources += files('template_match_test.cpp')

element_test_sources += files('undistort_test.cpp')

element_tests = executable('test-elements', element_test_sources,
  dependencies: [testing, gstreamer, dependency('gstreamer-check-1.0', include_type: 'system'),
                 dependency('gstreamer-controller-1.0', include_type: 'system')])

test('elements', element_tests, depends: plugin, timeout: 900, env: element_test_environment)

if with_cuda
  old_driver = shared_library('cuda', 'old_driver.c', soversion: 1)
  test('old driver', element_tests, depends: [plugin, old_driver], args: '--test-case=without a GPU*',
    env: plugin_environment + {'GST_REGISTRY': meson.current_build_dir() / 'old-driver-registry.bin',
                               'LD_PRELOAD': old_driver.full_path(),
                               'CUDAFFT_WHY_NO_GPU': 'the NVIDIA driver is too old: it runs CUDA 11.4'})
endif
