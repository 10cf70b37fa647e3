// The rotate element.
