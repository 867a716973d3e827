"""A case: its inputs and settings, kept at work or in a file."""
