"""Learning a model from head statistics and labelled photos."""
