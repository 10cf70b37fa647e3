// The undistort rows of the benchmark.
