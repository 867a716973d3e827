"""Extending a model with a user's own scans and photos."""
