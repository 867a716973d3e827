"""Meshes, point clouds and depth images."""
