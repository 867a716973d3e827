"""Registering and changing a scan."""
