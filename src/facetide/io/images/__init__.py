"""Pictures, and the points marked on them."""
