// The undistort element.
