// The peers of the lines rows.
