gstreamer = [dependency('gstreamer-video-1.0', version: '>= 1.22')]

plugin = shared_module('gstcudafft', 'plugin.cpp',
  'elements/denoise.cpp', 'elements/rotate.cpp', 'elements/scale.cpp', 'elements/template_match.cpp',
  'elements/undistort.cpp',
  cpp_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [core, gstreamer],
  install: true, install_dir: get_option('libdir') / 'gstreamer-1.0')
