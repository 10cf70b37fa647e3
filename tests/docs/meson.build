docs_environment = environment(plugin_environment)
docs_environment.prepend('PATH', dependency('gstreamer-1.0').get_variable('toolsdir'))

test('docs', find_program('python3'), args: [files('check_docs.py'), meson.project_source_root()],
  env: docs_environment, depends: plugin, protocol: 'tap', timeout: 900)
