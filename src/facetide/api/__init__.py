"""The public verbs. They check their arguments once, and hold all the logic that the interfaces share."""
