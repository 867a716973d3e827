"""Tables that people write and read."""
