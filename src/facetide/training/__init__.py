"""Everything that learns, grouped by what it makes. `pipeline` runs the stages that make a whole model."""
