"""Learning the portrait model: studio faces, how faces change with age, and how people differ."""
