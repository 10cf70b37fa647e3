lens_sources = files(
  'calibration.cpp',
  'cameras.cpp',
  'fields.cpp',
  'lens.cpp',
  'lens_fields.cpp',
  'map_file.cpp',
  'numpy_yaml.cpp',
  'position_map.cpp',
  'syntax_plain.cpp',
  'syntax_xml.cpp',
  'syntax_yaml.cpp',
  'text.cpp',
  'tree.cpp',
  'view.cpp',
  'yaml_dialect.cpp',
)
lens_dependencies = []
foreach name : ['glib-2.0', 'pugixml', 'yaml-0.1']
  lens_dependencies += dependency(name, include_type: 'system')
endforeach
