plugin_sources += files('denoise.cpp')

plugin_sources += files('rotate.cpp', 'scale.cpp')

plugin_sources += files('template_match.cpp', 'template_match_picture.cpp', 'template_match_report.cpp')

plugin_sources += files('undistort.cpp', 'undistort_source.cpp')
