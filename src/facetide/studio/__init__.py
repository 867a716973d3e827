"""The page in the browser: a thin caller of the public API, served on loopback."""
