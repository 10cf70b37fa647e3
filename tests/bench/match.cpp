// The match rows of the benchmark.
