// The denoise rows of the benchmark.
