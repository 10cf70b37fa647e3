// The lines rows of the benchmark.
