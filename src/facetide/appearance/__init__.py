"""Models of skin, lips and hair."""
