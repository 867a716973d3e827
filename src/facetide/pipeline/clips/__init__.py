"""Tracking and changing the faces in a clip."""
