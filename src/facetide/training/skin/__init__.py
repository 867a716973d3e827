"""Training the networks that age an adult's skin. That needs PyTorch, which is optional."""
