"""The morphable model, and the Face, Scene and Change that live on it."""
