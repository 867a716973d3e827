"""Age progression of faces with a 3D morphable model."""
