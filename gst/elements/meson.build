plugin_sources += files('denoise.cpp')

plugin_sources += files('rotate.cpp', 'scale.cpp')

plugin_sources += files('template_match.cpp', 'template_match_formats.cpp', 'template_match_picture.cpp',
                        'template_match_report.cpp')
plugin_dependencies += dependency('gstreamer-tag-1.0', include_type: 'system')

plugin_sources += files('undistort.cpp', 'undistort_source.cpp')
