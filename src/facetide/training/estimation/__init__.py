"""Learning to estimate age and sex from a photo."""
