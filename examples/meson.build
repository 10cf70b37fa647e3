example_library = dependency('gstreamer-1.0', include_type: 'system')
example_checker = find_program('../tests/examples.py')

foreach name : ['find', 'steady']
  program = executable(name, name + '.c', dependencies: example_library)
  test('example-' + name, example_checker, args: [name, program],
    depends: plugin, env: plugin_environment, timeout: 300)
endforeach

# Python's bindings load the system's GStreamer, and no sanitizer's runtime.
system_python = find_program('/usr/bin/python3', required: false)
if system_python.found() and get_option('b_sanitize') == 'none'
  bound = run_command(system_python, '-c',
    'import gi; gi.require_version("Gst", "1.0"); from gi.repository import Gst; print(*Gst.version()[:3], sep=".")',
    check: false)
  if bound.stdout().strip() == example_library.version()
    test('example-find-python', example_checker, args: ['find', files('find.py')], suite: 'python',
      depends: plugin, env: plugin_environment, timeout: 300)
  endif
endif
