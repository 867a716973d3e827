"""Clips and animations."""
