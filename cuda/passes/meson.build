core_sources += files(
  'line/line_engine.cpp',
  'line/middle_stages.cpp',
  'line/resample_plan.cpp',
  'line/resampler.cpp',
  'line/spectrum_passes.cpp',
  'reduce/window_sums.cpp',
  'warp/warp.cpp',
  'warp/warp_run.cpp',
  'warp/warp_texels.cpp',
)
core_kernels += files(
  'line/resampler.cu',
  'line/spectrum_passes.cu',
  'reduce/window_sums.cu',
  'warp/warp.cu',
)
