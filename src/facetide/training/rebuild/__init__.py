"""Rebuilding every learned file that the package ships."""
