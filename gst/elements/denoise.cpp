// The denoise element.
