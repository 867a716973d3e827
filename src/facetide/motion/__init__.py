"""How faces move: the multilinear model of identity and pose, and the dynamics of each group."""
