// The peers of the denoise rows.
