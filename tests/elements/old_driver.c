// Built as libcuda.so.1, it stands in for an NVIDIA driver that is too old for any supported toolkit.
#pragma GCC visibility push(default)

int cuDriverGetVersion(int* version) {  // NOLINT(readability-identifier-naming): the driver's name for it
  *version = 11040;
  return 0;
}
