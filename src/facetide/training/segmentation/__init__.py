"""Training the network that sorts a head's pixels into parts. It needs PyTorch, which is optional."""
