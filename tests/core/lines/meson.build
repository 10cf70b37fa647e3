core_test_sources += files('linear_test.cpp', 'rotate_test.cpp', 'scale_test.cpp')
