"""Learning the morphable model: its template, and its bases of shape, expression and albedo."""
