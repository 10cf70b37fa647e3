core_sources += files('scale.cpp')
