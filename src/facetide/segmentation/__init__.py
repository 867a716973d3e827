"""Which pixels of a photo are one person's hair, skin and glasses."""
