// The template_match element.
