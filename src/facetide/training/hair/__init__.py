"""Training the network that recolours hair. That needs PyTorch, which is optional."""
