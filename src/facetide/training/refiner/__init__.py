"""Learning the probes that refine landmarks, from photos that people have marked."""
