plugin_sources += files(
  'denoise.cpp',
  'rotate.cpp',
  'scale.cpp',
  'template_match.cpp',
  'template_match_formats.cpp',
  'template_match_picture.cpp',
  'template_match_report.cpp',
  'undistort.cpp',
  'undistort_source.cpp',
)
plugin_dependencies += dependency('gstreamer-tag-1.0', include_type: 'system')
