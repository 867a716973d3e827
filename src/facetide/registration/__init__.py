"""From a 3D scan to a Face: finding it, fitting the model, and moving the template onto what was measured."""
