// The peers of the match rows.
