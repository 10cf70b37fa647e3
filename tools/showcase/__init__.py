"""What tools/demo runs, once the plugin is built."""
