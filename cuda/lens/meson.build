core_sources += files(
  'calibration.cpp',
  'cameras.cpp',
  'fields.cpp',
  'lens.cpp',
  'lens_fields.cpp',
  'map_file.cpp',
  'position_map.cpp',
  'syntax_plain.cpp',
  'syntax_xml.cpp',
  'syntax_yaml.cpp',
  'text.cpp',
  'tree.cpp',
  'view.cpp',
)
core_dependencies += [dependency('yaml-cpp', include_type: 'system'), dependency('pugixml', include_type: 'system')]
