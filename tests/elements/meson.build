element_test_sources = files('harness.cpp', 'subjects.cpp', 'video.cpp',
  'frames_test.cpp', 'metas_test.cpp', 'rotate_test.cpp', 'scale_test.cpp', 'stress_test.cpp')
if with_cuda
  element_test_sources += files('gpu_test.cpp')
endif
if gstreamer_cuda.found()
  element_test_sources += files('cuda_memory_test.cpp')
endif

element_test_sources += files('denoise_test.cpp', '../reference/wiener.cpp')

element_test_sources += files('template_match_test.cpp')

element_test_sources += files('undistort_test.cpp')

element_tests = executable('test-elements', element_test_sources,
  dependencies: [testing, gstreamer, dependency('gstreamer-check-1.0', include_type: 'system'),
                 dependency('gstreamer-controller-1.0', include_type: 'system')])

test('elements', element_tests, depends: plugin, timeout: 900,
  env: {'GST_PLUGIN_PATH': fs.parent(plugin.full_path()),
        'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'})
