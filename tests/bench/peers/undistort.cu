// The peers of the undistort rows.
