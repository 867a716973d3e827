"""Meshes, cameras and image fields, with no knowledge of faces."""
