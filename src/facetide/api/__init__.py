"""The public verbs that take any medium or learn a model: their signatures, docstrings and checks."""
