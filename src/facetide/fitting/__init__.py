"""From a photo to a Face and a Scene."""
