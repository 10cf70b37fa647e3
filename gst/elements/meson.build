plugin_sources += files('denoise.cpp')

plugin_sources += files('rotate.cpp', 'scale.cpp')

plugin_sources += files('template_match.cpp')

plugin_sources += files('undistort.cpp')
