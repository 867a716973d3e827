"""Drawing a Change into a photo."""
