project('gst-cudafft', 'cpp', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'warning_level=2'])

fs = import('fs')
cpp = meson.get_compiler('cpp')
root_include = include_directories('.')

add_project_arguments('-fvisibility=hidden', '-Wno-psabi', language: 'cpp')

subdir('cuda')
subdir('gst')
if get_option('tests')
  subdir('tests')
  subdir('examples')
endif
