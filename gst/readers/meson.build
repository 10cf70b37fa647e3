# The readers of calibrations and maps need no GStreamer, so that the fuzzer and their tests can do without it.
reader_sources = files(
  'calibration/calibration.cpp',
  'calibration/camera_names.cpp',
  'calibration/cameras.cpp',
  'calibration/families.cpp',
  'calibration/fields.cpp',
  'calibration/lens_fields.cpp',
  'calibration/model_fields.cpp',
  'calibration/numpy_yaml.cpp',
  'calibration/rig_fields.cpp',
  'calibration/size_fields.cpp',
  'calibration/syntax_numpy.cpp',
  'calibration/syntax_plain.cpp',
  'calibration/syntax_xml.cpp',
  'calibration/syntax_yaml.cpp',
  'calibration/tree.cpp',
  'calibration/yaml_dialect.cpp',
  'map_file.cpp',
  'npy.cpp',
  'text.cpp',
)
reader_dependencies = [core]
foreach name : ['glib-2.0', 'libzip', 'pugixml', 'yaml-0.1']
  reader_dependencies += dependency(name, include_type: 'system')
endforeach
readers = declare_dependency(dependencies: core,
  link_with: static_library('cudafft-readers', reader_sources, dependencies: reader_dependencies, pic: true))

subdir('picture')
