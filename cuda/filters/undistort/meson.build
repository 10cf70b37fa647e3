core_sources += files('undistort.cpp')
