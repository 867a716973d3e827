"""Analysis by synthesis: from a photo to a Face and a Scene."""
