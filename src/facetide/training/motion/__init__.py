"""Learning a motion model from clips."""
