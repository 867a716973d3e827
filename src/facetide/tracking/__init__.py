"""Following faces through a clip: who is where in each frame. It needs no morphable model."""
