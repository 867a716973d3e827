"""What can be read from a Face, and the Changes that alter it."""
