// The scale element.
