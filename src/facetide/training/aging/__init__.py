"""Learning how faces age: the average face of each age, and the age functions."""
