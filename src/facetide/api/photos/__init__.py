"""Finding a face in a photo, and showing it at other ages."""
