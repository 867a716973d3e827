"""Cases, layered pictures and printed pages."""
