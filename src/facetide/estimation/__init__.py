"""Age and sex from a picture or a shape."""
