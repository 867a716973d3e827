"""Making the hair, shirt and glasses of a portrait by code alone, from no photo."""
