plugin_environment += {
  'GST_PLUGIN_SCANNER': meson.current_source_dir() / 'scanner',
  'CUDAFFT_PLUGIN_SCANNER': dependency('gstreamer-1.0').get_variable('pluginscannerdir') / 'gst-plugin-scanner',
  'CUDAFFT_ASAN_RUNTIME': run_command(cpp.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip(),
  # GLib has no frame pointers, so without the slow unwinder all its allocations look alike.
  'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=10',
  'LSAN_OPTIONS': 'suppressions="@0@"'.format(meson.current_source_dir() / 'leaks.txt'),
}
