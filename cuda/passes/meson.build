core_sources += files(
  'line/line_engine.cpp',
  'line/line_resizer.cpp',
  'line/middle_stages.cpp',
  'line/resample_plan.cpp',
  'line/resampler.cpp',
  'line/spectrum_passes.cpp',
  'matrix/matrix_resizer.cpp',
  'reduce/window_sums.cpp',
  'warp/warp.cpp',
  'warp/warp_run.cpp',
)
core_kernels += files(
  'line/resampler.cu',
  'line/spectrum_passes.cu',
  'matrix/matrix_resizer.cu',
  'reduce/window_sums.cu',
  'warp/warp.cu',
)
