core_sources += files('geometry.cpp', 'rotate.cpp', 'shears.cpp')
