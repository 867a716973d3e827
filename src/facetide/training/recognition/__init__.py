"""Learning the descriptor that tells the people of a clip apart."""
